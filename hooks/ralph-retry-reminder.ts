#!/usr/bin/env -S npx tsx
/** Tells the main thread of each task that awaits a retry: the attempt number and the tail of the failure. */
import { AGENT_TOOLS, type Answer, context, defineHook, type HookContext } from 'hookline';
import { activeRun, readyTasks, retryNote } from 'hookline/ralph';

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: AGENT_TOOLS,
  runsAfter: ['ralph-loop', 'ralph-task-monitor', 'session-start-recovery'],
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
