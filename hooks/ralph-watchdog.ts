#!/usr/bin/env -S npx tsx
/** Holds a run to its limits of iterations and time, and flags a worker that has gone silent. */
import {
  AGENT_TOOLS,
  type Answer,
  context,
  defineHook,
  deny,
  EDIT_TOOLS,
  type HookContext,
  notice,
  plural,
  SHELL_TOOLS,
} from 'hookline';
import {
  activeRun,
  changeRun,
  codeWrittenBy,
  delegationOf,
  launch,
  limitReached,
  limitText,
  type Run,
  restartCommand,
  running,
  type Worker,
} from 'hookline/ralph';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: [...AGENT_TOOLS, 'SendMessage', ...EDIT_TOOLS, ...SHELL_TOOLS],
  options: {
    /** How long a worker may go without finishing a tool call. */
    silentMinutes: z._default(z.number().check(z.positive()), 15),
  },
  needs: ['ralph-loop'],

  PreToolUse(event, hook) {
    const run = activeRun(hook.session);
    // Workers in flight may finish.
    if (!run || event.agent_id) return;
    // Taking the iteration under the lock keeps parallel launches from passing the limit together.
    const isRefused = delegationOf(run, event)
      ? !changeRun(hook.session, (latest) => launch(latest, event.tool_use_id, delegationOf(latest, event) ?? {}))
      : limitReached(run) && codeWrittenBy(event, hook.project.root, ['.log']);
    if (!isRefused) return flagSilent(hook, true);
    const flag = limitReached(run) === 'time' ? '--time-limit TIME' : '--max-iterations N';
    return deny(
      `The Ralph run has used its ${limitText(run)}, so it takes no more delegations or edits. End your turn. The user can go on with: ${restartCommand(run)} ${flag}`,
    );
  },

  UserPromptSubmit: (_event, hook) => flagSilent(hook, true),
  // Context at a Stop would set the model going while it should wait.
  Stop: (_event, hook) => flagSilent(hook, false),
});

function flagSilent({ session, options }: HookContext<{ silentMinutes: number }>, tellModel: boolean): Answer[] {
  const silentIn = (run: Run): Worker[] =>
    running(run).filter((each) => !each.flagged && Date.now() - lastHeard(run, each) > options.silentMinutes * 60_000);
  const seen = activeRun(session);
  if (!seen || silentIn(seen).length === 0) return [];
  const silent = changeRun(session, (run) => silentIn(run).map((worker) => Object.assign(worker, { flagged: true })));
  return (silent ?? []).flatMap(({ task, agent }) => {
    const text = `Ralph: the worker on ${task ?? 'no task'}${agent ? ` (agent ${agent})` : ''} has been silent for over ${plural(options.silentMinutes, 'minute')}.`;
    const advice = context(`${text} If it is stuck, stop it and delegate the task again.`);
    return tellModel ? [notice(text), advice] : notice(text);
  });
}

/** A foreground worker has no agent id yet, so any agent's activity counts for it. */
function lastHeard({ agents }: Run, { agent, launched_at }: Worker): number {
  const activities = agent ? [agents[agent]] : Object.values(agents);
  return Math.max(launched_at, ...activities.map((activity) => activity?.seen_at ?? 0));
}
