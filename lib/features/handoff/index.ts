/** The saved state of a session's work. */

export {
  AGENT_REPORT_FORMAT,
  compactionOf,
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
export { decidingCheck, endsVerified, withoutDeniedOutput, workOf } from './work.ts';
