/** What a session did and showed, read from the client's transcripts. */

export { checkOf, covers } from './checks.ts';
export { errorKeys, errorLines } from './errors.ts';
export { type AgentRun, type Facts, forkTime, openTasks, sessionFacts, sessionLessons } from './facts.ts';
export { type Fold, foldTranscript, forgottenUntil, seamOf } from './fold.ts';
export { type Interests, interestsOf } from './interests.ts';
export { rememberedIn } from './lessons.ts';
export { lastInTranscript } from './originals.ts';
export { type TaskNotification, taskNotifications, typedText } from './prompts.ts';
export { type ShellRun, shellRunOf } from './runs.ts';
export { skimResult } from './skim.ts';
export { type Command, failingChecks, reran, standingCommands } from './standing.ts';
export type { Call, Result, Step } from './steps.ts';
export { stepsOf, wordsOfUser } from './steps.ts';
export { subagentTranscripts } from './subagents.ts';
export { type Task, tasksAfter } from './tasks.ts';
export { isOneFile, shellWrites } from './writes.ts';
