#!/usr/bin/env -S npx tsx
/** Tracks a run's agents, foreground and background, and ties each to the task that its prompt names. */
import {
  type Activity,
  activeRun,
  changeRun,
  checksToEnd,
  delegationOf,
  endWorker,
  launch,
  ownRun,
  type Run,
  running,
  type Worker,
} from '../lib/features/ralph/index.ts';
import { checkOf, taskNotifications } from '../lib/features/transcript/index.ts';
import {
  AGENT_TOOLS,
  asFields,
  asText,
  context,
  defineHook,
  type EventOf,
  editedFile,
  type HookContext,
  isShellTool,
  onlyReads,
  simpleCommands,
} from '../lib/index.ts';

type Ended = EventOf<'PostToolUse'> | EventOf<'PostToolUseFailure'>;

export default defineHook(import.meta, {
  tools: { PreToolUse: [...AGENT_TOOLS, 'SendMessage'] },
  needs: ['ralph-loop'],
  timeoutSeconds: 3500,

  async PreToolUse(event, { session }) {
    const seen = activeRun(session);
    if (!seen || !delegationOf(seen, event)) return;
    const worker = changeRun(session, (run) => launch(run, event.tool_use_id, delegationOf(run, event) ?? {}));
    // A worker must not start editing under a check.
    await checksToEnd(session);
    if (worker && !worker.task)
      return context(
        'This agent is not working on a Ralph task that is ready, so it completes none. A prompt for a task starts with "Ralph task ID".',
      );
  },

  PostToolUse: afterTool,
  PostToolUseFailure: afterTool,

  SubagentStop({ agent_id, agent_type }, { session }) {
    if (!agent_id || agent_type === '' || !ownRun(session)) return;
    changeRun(session, (run) => {
      activityOf(run, agent_id).ended = true;
      endWorker(workerOf(run, agent_id), 'ended');
    });
  },

  // An agent that failed or was killed may send only a notification.
  UserPromptSubmit({ prompt }, { session }) {
    if (!ownRun(session)) return;
    changeRun(session, (run) => {
      for (const { agentId, toolUseId, status } of taskNotifications(prompt)) {
        const worker = run.workers.find(({ call }) => call === toolUseId) ?? workerOf(run, agentId);
        endWorker(worker, status === 'completed' ? 'ended' : 'failed');
      }
    });
  },

  // A worker that is not in the background now is gone: it was interrupted, or its launch was refused.
  Stop({ background_tasks }, { session }) {
    if (!ownRun(session)) return;
    changeRun(session, (run) => {
      for (const worker of running(run)) {
        const isListed = background_tasks?.some(({ id }) => id === worker.agent) ?? Boolean(worker.agent);
        if (!isListed) endWorker(worker, 'lost');
      }
    });
  },
});

function afterTool(event: Ended, { session }: HookContext): void {
  if (!ownRun(session)) return;
  changeRun(session, (run) => {
    if (event.agent_id) noteActivity(run, event.agent_id, event);
    else noteDelegation(run, event);
  });
}

function noteActivity(run: Run, agent: string, event: Ended): void {
  const activity = activityOf(run, agent);
  if (mayWrite(event)) activity.wrote = true;
}

/** A call of the main thread has returned. If it was to a worker, that has ended or gone into the background. */
function noteDelegation(run: Run, event: Ended): void {
  const delegation = run.status === 'active' && delegationOf(run, event);
  const worker = delegation
    ? launch(run, event.tool_use_id, delegation, true)
    : run.workers.find(({ call }) => call === event.tool_use_id);
  if (!worker) return;
  if (event.hook_event_name === 'PostToolUseFailure') {
    endWorker(worker, event.is_interrupt ? 'lost' : 'failed');
    return;
  }

  const { agentId, status } = asFields(event.tool_response);
  worker.agent ??= asText(agentId) || undefined;
  // A quick background agent can end before its launch is reported.
  const isInBackground = status === 'async_launched' || event.tool_name === 'SendMessage';
  if (!isInBackground || run.agents[worker.agent ?? '']?.ended) endWorker(worker, 'ended');
}

function activityOf(run: Run, agent: string): Activity {
  run.agents[agent] = { ...run.agents[agent], seen_at: Date.now() };
  return run.agents[agent];
}

const workerOf = (run: Run, agent: string): Worker | undefined =>
  run.workers.findLast((worker) => worker.agent === agent);

function mayWrite({ tool_name, tool_input }: Ended): boolean {
  if (isShellTool(tool_name)) {
    const commands = simpleCommands(asText(tool_input.command));
    return commands.some((command) => !onlyReads(command) && checkOf(command)?.kind !== 'test');
  }
  return Boolean(editedFile(tool_name, tool_input)) || /^(mcp__|Agent$|Task$)/.test(tool_name);
}
