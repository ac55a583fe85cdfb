/** The public API for hook scripts. Everything else in lib/ is internal and may change. */
export { type GitOptions, git } from './git.ts';
export type { Project } from './project.ts';
export { redact } from './redact.ts';
export { type Answer, approve, block, context, deny, notice } from './runtime/answers.ts';
export type { EventName, EventOf } from './runtime/events.ts';
export { defineHook, type Hook, type HookContext } from './runtime/hook.ts';
export type { Memo, Session } from './session.ts';
