/** For the shipped scripts: what the client's results and environment say. */
export { isInteractive } from '../../clients/claude-code/environment.ts';
export { planInPrompt } from '../../clients/claude-code/prompts.ts';
export {
  agentResultOf,
  apiErrorIn,
  approvedPlan,
  createdFile,
  linesChanged,
} from '../../clients/claude-code/results.ts';
