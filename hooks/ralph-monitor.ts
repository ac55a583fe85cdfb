#!/usr/bin/env -S npx tsx
/** Tracks a run's agents, foreground and background, and ties each to the task that its prompt names. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  AGENT_TOOLS,
  type Answer,
  abridge,
  asFields,
  asText,
  context,
  defineHook,
  EDIT_TOOLS,
  type EventOf,
  editedFile,
  type HookContext,
  isShellTool,
  onlyReads,
  projectPath,
  redact,
  replaceInput,
  type Session,
  SHELL_TOOLS,
  simpleCommands,
  tail,
} from 'hookline';
import { agentResultOf, apiErrorIn } from 'hookline/client';
import {
  type Activity,
  afterCall,
  assignment,
  beforeCall,
  type Call,
  changeRun,
  checksToEnd,
  delegationOf,
  endWorker,
  enterWorktree,
  launch,
  ownRun,
  type Reply,
  type Run,
  running,
  treeAt,
  type Worker,
} from 'hookline/ralph';
import { checkOf, taskNotifications } from 'hookline/transcript';

type Ended = EventOf<'PostToolUse'> | EventOf<'PostToolUseFailure'>;

/** How much a worker is given of its task, the list's own text and the last failure. */
const MAX_CHARS = { task: 30_000, rules: 12_000, failure: 1500 };

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: { PreToolUse: [...AGENT_TOOLS, 'SendMessage', ...EDIT_TOOLS, ...SHELL_TOOLS, 'mcp__.*'] },
  needs: ['ralph-loop'],
  timeoutSeconds: 3500,

  PreToolUse(event, { session }) {
    if (event.agent_id) return ownRun(session) && beforeAgentsCall(session, event.agent_id, event);
    const run = liftStalePause(session);
    if (run?.status !== 'active') return;
    // ralph-watchdog may have counted it already.
    const isLaunch = run.workers.some(({ call }) => call === event.tool_use_id) || delegationOf(run, event);
    if (isLaunch) return beforeDelegation(session, event);
  },

  PostToolUse: afterTool,
  PostToolUseFailure: afterTool,

  SubagentStop({ agent_id, agent_type, cwd, last_assistant_message, agent_transcript_path }, hook) {
    const { session, project, isBlocked } = hook;
    if (!agent_id || agent_type === '' || !ownRun(session)) return;
    changeRun(session, (run) => {
      const activity = activityOf(run, agent_id);
      if (existsSync(agent_transcript_path ?? '')) run.observed_at = Date.now();
      activity.transcript = agent_transcript_path;
      noteTree(run, activity, project.root, cwd);
      noteReport(activity, last_assistant_message);
      // An agent whose stop is blocked goes on, for example to fix its type errors.
      activity.ended = !isBlocked;
      if (!isBlocked) endWorker(workerOf(run, agent_id), 'ended');
    });
  },

  // An agent that failed or was killed may send only a notification.
  UserPromptSubmit({ prompt }, { session }) {
    if (!ownRun(session)) return;
    changeRun(session, (run) => {
      for (const [index, { agentId, toolUseId, status, report }] of taskNotifications(prompt).entries()) {
        const worker = run.workers.find(({ call }) => call === toolUseId) ?? workerOf(run, agentId);
        if (worker?.state === 'running') noteReport(activityOf(run, worker.agent ?? worker.call), report);
        if (status === 'completed') endWorker(worker, 'ended');
        else failWorker(worker, prompt.split('<task-notification>')[index + 1]);
      }
    });
  },

  // A worker that is not in the background now is gone: it was interrupted, or its launch was refused.
  Stop({ background_tasks }, { session }) {
    if (!liftStalePause(session)) return;
    changeRun(session, (run) => {
      for (const worker of running(run)) {
        // A teammate is listed under an id that no other event has.
        const isListed =
          background_tasks?.some(({ id, type }) => id === worker.agent || (worker.teammate && type === 'teammate')) ??
          Boolean(worker.agent);
        if (!isListed) endWorker(worker, 'lost');
      }
    });
  },
});

/** Counts the launch, and gives the worker its task's whole text, whatever the main thread wrote. */
async function beforeDelegation(session: Session, event: EventOf<'PreToolUse'>): Promise<Answer | undefined> {
  const worker = changeRun(session, (run) => launch(run, event.tool_use_id, delegationOf(run, event) ?? {}));
  // A worker must not start editing under a check.
  await checksToEnd(session);
  const run = ownRun(session);
  if (!worker || !run) return undefined;
  if (!worker.task)
    return context(
      'This agent is not working on a Ralph task that is ready, so it completes none. A prompt for a task starts with "Ralph task ID".',
    );
  const text = await workerPrompt(session.project.root, run, worker.task);
  const input = asFields(event.tool_input);
  const field = event.tool_name === 'SendMessage' ? 'message' : 'prompt';
  return text ? replaceInput({ ...input, [field]: `${asText(input[field])}\n\n${text}` }) : undefined;
}

async function workerPrompt(root: string, run: Run, id: string): Promise<string | undefined> {
  const given = await assignment(root, run, id, MAX_CHARS.task);
  if (!given) return undefined;
  const { task, text, rules, checks } = given;
  const lines = [
    `Your task, from ${run.file}:`,
    text,
    rules && `\nThe list's own text, which holds for every task:\n${abridge(rules, MAX_CHARS.rules)}\n`,
    `The whole list is in ${run.file}. Read it if you need more, and do only your task.`,
    ...(task.replies ?? []).map(replyText),
    task.failure && `\nThe last attempt was not accepted:\n${tail(task.failure, MAX_CHARS.failure)}`,
    checks,
    `Do not skip or weaken tests, or change the check, unless the task asks for it. Do not tick the list${run.commit ? ' or commit: Ralph does both' : ''}.`,
    'Leave changes that were there before you, unless the task is about them.',
    'End your report with one line: "RALPH: DONE", or "RALPH: NOT DONE" and the reason, or "RALPH: QUESTION" and what the user must decide.',
  ];
  return lines.filter(Boolean).join('\n');
}

function replyText({ kind, text, patch }: Reply): string {
  const lead = kind === 'answer' ? 'The user has decided' : 'The user rejected an earlier attempt';
  return `\n${lead}: ${text}${patch ? `\nThat attempt is not in the tree. It is saved in ${patch}.` : ''}`;
}

async function beforeAgentsCall(session: Session, agent: string, event: EventOf<'PreToolUse'>): Promise<undefined> {
  const activity = changeRun(session, (run) => {
    const own = activityOf(run, agent);
    noteTree(run, own, session.project.root, event.cwd);
    return own;
  });
  if (activity?.tree && !activity.base) await enterWorktree(session, agent, activity.tree);
  const call = writingCall(agent, event);
  if (call) await beforeCall(session, call);
}

async function afterTool(event: Ended, { session, project }: HookContext): Promise<void> {
  if (!ownRun(session)) return;
  const { agent_id, tool_name, cwd } = event;
  if (!agent_id) return changeRun(session, (run) => noteDelegation(run, event));

  const call = writingCall(agent_id, event);
  const isFailedEdit = call?.file && event.hook_event_name === 'PostToolUseFailure';
  changeRun(session, (run) => {
    run.observed_at = Date.now();
    const activity = activityOf(run, agent_id);
    // A teammate reports by message.
    if (tool_name === 'SendMessage') noteReport(activity, asText(event.tool_input.message));
    if (!call || call.isTestRun || isFailedEdit) return;
    activity.wrote = true;
    const file = call.file && projectPath(treeAt(project.root, cwd), call.file);
    if (file) activity.files = [...new Set([...(activity.files ?? []), file])];
  });
  if (call && !isFailedEdit) await afterCall(session, call);
}

/** Nothing for a call that is known to change no file. */
function writingCall(agent: string, { tool_name, tool_input, cwd }: EventOf<'PreToolUse'> | Ended): Call | undefined {
  const edited = editedFile(tool_name, tool_input);
  const all = isShellTool(tool_name) ? simpleCommands(asText(tool_input.command)) : [];
  const commands = all.filter((command) => !onlyReads(command));
  if (!edited && commands.length === 0 && !tool_name.startsWith('mcp__')) return undefined;
  const kinds = commands.map((command) => checkOf(command)?.kind);
  const isCheck = kinds.length > 0 && kinds.every(Boolean);
  const isTestRun = isCheck && kinds.every((kind) => kind === 'test');
  return { agent, file: edited && resolve(cwd, edited), commands, isCheck, isTestRun };
}

function noteTree(run: Run, activity: Activity, root: string, cwd: string): void {
  const tree = treeAt(root, cwd);
  if (tree !== treeAt(root, run.tree)) activity.tree ??= tree;
}

function noteReport(activity: Activity, text: string): void {
  const parts = [activity.report, redact(text)].filter(Boolean);
  activity.report = abridge(parts.join('\n'), 8000);
}

/** A call of the main thread has returned. If it was to a worker, that has ended or gone into the background. */
function noteDelegation(run: Run, event: Ended): void {
  const delegation = run.status === 'active' && delegationOf(run, event);
  const worker = delegation
    ? launch(run, event.tool_use_id, delegation, true)
    : run.workers.find(({ call }) => call === event.tool_use_id);
  if (!worker) return;
  if (event.hook_event_name === 'PostToolUseFailure') {
    failWorker(worker, event.error, event.is_interrupt);
    return;
  }

  const { agentId, report, teammate } = agentResultOf(asFields(event.tool_response));
  worker.agent ??= agentId || undefined;
  worker.waiting = undefined;
  if (teammate) Object.assign(worker, { teammate: true, name: teammate.name || worker.name });
  const agent = worker.agent ?? worker.call;
  if (report && worker.state === 'running' && !run.agents[agent]?.report) noteReport(activityOf(run, agent), report);
  // A quick background agent can end before its launch is reported.
  const isInBackground = report === undefined || worker.teammate || event.tool_name === 'SendMessage';
  if (!isInBackground || run.agents[agent]?.ended) endWorker(worker, 'ended');
}

/** A rate limit or an outage says nothing of the task. */
function failWorker(worker: Worker | undefined, failure = '', isInterrupt = false): void {
  if (worker?.state !== 'running') return;
  worker.http_status = apiErrorIn(failure);
  endWorker(worker, isInterrupt || worker.http_status ? 'lost' : 'failed');
}

/** The client does not wait for StopFailure, so its pause can land in a later turn, which the API is answering. */
function liftStalePause(session: Session): Run | undefined {
  const run = ownRun(session);
  if (!run?.error) return run;
  return changeRun(session, (latest) => Object.assign(latest, { status: 'active', error: undefined }));
}

function activityOf(run: Run, agent: string): Activity {
  run.agents[agent] = { ...run.agents[agent], seen_at: Date.now() };
  return run.agents[agent];
}

const workerOf = (run: Run, agent: string): Worker | undefined =>
  run.workers.findLast((worker) => worker.agent === agent);
