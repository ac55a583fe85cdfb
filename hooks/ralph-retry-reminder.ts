#!/usr/bin/env -S npx tsx
/** Tells the main thread of each task that awaits a retry: the attempt number and the tail of the failure. */
import { AGENT_TOOLS, type Answer, context, defineHook, type HookContext, tail } from 'hookline';
import { activeRun, attemptsOf, readyTasks } from 'hookline/ralph';

const MAX_TASKS = 3;
const FAILURE_CHARS = 1500;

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
  if (!run) return undefined;
  const failed = readyTasks(run).filter(({ failure }) => failure);
  const notes = failed.map(
    ({ id, failures, failure = '' }) =>
      `Task ${id} needs attempt ${failures + 1} of ${attemptsOf(run)}. Its worker will be given the last failure:\n${tail(failure, FAILURE_CHARS)}`,
  );
  return context(notes.slice(0, MAX_TASKS).join('\n\n'));
}
