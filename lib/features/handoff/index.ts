/** The saved state of a session's work. */
export { describeHandoff } from './describe.ts';
export {
  type Handoff,
  handoffFile,
  handoffIds,
  latestHandoffs,
  readHandoff,
  reportsFile,
  saveAgentReport,
  saveHandoff,
} from './store.ts';
