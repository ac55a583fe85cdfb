/** What a session did and showed, read from the client's transcripts. */

export { readSteps, type Step, taskNotifications, tasksAfter, typedText } from '../../clients/index.ts';
export { checkOf } from '../../toolchains/index.ts';
export { commitOf } from './commits.ts';
export { errorKeys, errorLines } from './errors.ts';
export { type AgentRun, type Facts, forkTime, isCode, openTasks, sessionFacts, sessionLessons } from './facts.ts';
export { type Fold, foldTranscript, forgottenUntil, seamOf } from './fold.ts';
export { type Interests, interestsOf } from './interests.ts';
export { rememberedIn } from './lessons.ts';
export { namesGoal, subjectCount } from './requests.ts';
export { type ShellRun, shellRunOf } from './runs.ts';
export { type Command, failingChecks, reran } from './standing.ts';
export { tokensBetween } from './usage.ts';
export { plainCommand } from './variants.ts';
export { isOneFile, shellWrites } from './writes.ts';
