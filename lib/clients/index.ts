/** All that a feature knows of a client. Events and steps have Claude Code's names, whichever client made them. */
export { isClientFile } from './claude-code/paths.cjs';
export * from './claude-code/permission-rules.ts';
export * from './claude-code/prompts.ts';
export * from './claude-code/read-results.ts';
export * from './claude-code/results.ts';
export * from './claude-code/rewinds.ts';
export * from './claude-code/skills.ts';
export * from './claude-code/tasks.ts';
export * from './claude-code/tools.ts';
export * from './claude-code/transcript.ts';
export * from './claude-code/usage.ts';
export * from './environment.ts';
export * from './read.ts';
