/** The saved state of a session's work. */

export { type Compaction, handBack, saveSummary, withoutDeniedOutput } from './compaction.ts';
export { describeHandoff } from './describe.ts';
export {
  AGENT_REPORT_FORMAT,
  HANDOFF_FORMAT,
  type Handoff,
  handoffFile,
  handoffIds,
  latestHandoffs,
  markOffered,
  readHandoff,
  reportsFile,
  saveAgentReport,
  saveHandoff,
} from './store.ts';
export { decidingCheck, endsVerified, workOf } from './work.ts';
