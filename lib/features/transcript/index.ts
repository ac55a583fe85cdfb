/** What a session did and showed, read from the client's transcripts. */

export { type TaskNotification, taskNotifications, typedText } from '../../clients/claude-code/prompts.ts';
export { lastInTranscript, readSteps } from '../../clients/claude-code/read.ts';
export { subagentTranscripts } from '../../clients/claude-code/subagents.ts';
export { type Task, tasksAfter } from '../../clients/claude-code/tasks.ts';
export type { Call, Result, Step } from '../../clients/claude-code/transcript.ts';
export { wordsOfUser } from '../../clients/claude-code/transcript.ts';
export { checkOf } from '../../toolchains/index.ts';
export { commitOf } from './commits.ts';
export { errorKeys, errorLines } from './errors.ts';
export { type AgentRun, type Facts, forkTime, isCode, openTasks, sessionFacts } from './facts.ts';
export { type Fold, foldTranscript, forgottenUntil, seamOf } from './fold.ts';
export { type Interests, interestsOf } from './interests.ts';
export { rememberedIn } from './lessons.ts';
export { namesGoal, subjectCount } from './requests.ts';
export { type ShellRun, shellRunOf } from './runs.ts';
export { type Command, failingChecks, reran, standingCommands } from './standing.ts';
export { tokensBetween } from './usage.ts';
export { plainCommand } from './variants.ts';
export { isOneFile, shellWrites } from './writes.ts';
