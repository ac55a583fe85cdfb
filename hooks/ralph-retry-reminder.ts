#!/usr/bin/env -S npx tsx
/** Tells the main thread of each task that awaits a retry: the attempt number and the tail of the failure. */
import { type Answer, context, defineHook, type HookContext } from '../lib/index.ts';
import { retryNote } from '../lib/ralph/describe.ts';
import { readyTasks } from '../lib/ralph/run.ts';
import { activeRun } from '../lib/ralph/store.ts';
import { AGENT_TOOLS } from '../lib/tools.ts';

export default defineHook(import.meta, {
  tools: AGENT_TOOLS,
  needs: ['ralph-loop'],

  UserPromptSubmit: (_event, hook) => retries(hook),
  PostToolUse: ({ agent_id }, hook) => (agent_id ? undefined : retries(hook)),
  SessionStart: (_event, hook) => retries(hook),
});

function retries({ session }: HookContext): Answer | undefined {
  const run = activeRun(session);
  const failed = run ? readyTasks(run).filter(({ failure }) => failure) : [];
  return context(failed.slice(0, 3).map(retryNote).join('\n\n'));
}
