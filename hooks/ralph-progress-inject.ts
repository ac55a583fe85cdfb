#!/usr/bin/env -S npx tsx
/** Tells the main thread how the run stands, in one line, whenever a worker may have changed that. */
import { AGENT_TOOLS, type Answer, context, defineHook, type HookContext } from 'hookline';
import { activeRun, progressLine } from 'hookline/ralph';

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: AGENT_TOOLS,
  runsAfter: ['ralph-loop', 'ralph-task-monitor', 'session-start-recovery'],
  needs: ['ralph-loop'],

  // In an unattended run, a background worker's end arrives as a prompt, and a foreground one's as a tool result.
  UserPromptSubmit: (_event, hook) => progress(hook),
  PostToolUse: ({ agent_id }, hook) => (agent_id ? undefined : progress(hook)),
  SessionStart: (_event, hook) => progress(hook),
});

function progress({ session }: HookContext): Answer | undefined {
  const run = activeRun(session);
  return run?.tasks.length ? context(`${progressLine(run)}.`) : undefined;
}
