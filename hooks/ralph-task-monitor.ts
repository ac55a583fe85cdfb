#!/usr/bin/env -S npx tsx
/** Judges a task when its worker ends. The evidence decides whether it is ticked, and whether it counts as verified. */
import { AGENT_TOOLS, type Answer, defineHook, deny, type HookContext, notice, oneLine, tail } from 'hookline';
import {
  type Attempt,
  activeRun,
  beforeLaunch,
  changeRun,
  delegationOf,
  editing,
  ownRun,
  settleWorkers,
  tryDefaultCheck,
  unsettled,
  type Verdict,
} from 'hookline/ralph';
import { typedText } from 'hookline/transcript';
import * as z from 'zod/mini';

type Context = HookContext<{ checkTimeoutSeconds: number }>;

/** The time for all the runs that verify one task. It must fit in `timeoutSeconds`, beside the checks. */
const VERIFY_SECONDS = 900;
const CLOSING_LINE = /^[^\w\n]*RALPH[^\w\n]+(DONE|NOT[ _-]DONE|QUESTION)\b[*:,. ]*/gim;
const STRANDED = 'Nothing came from its worktree: ignored files and the roadmap stay there. Redo it without isolation.';
const UNDO = "Undo those changes to the tests or the check. If they stand, the task is held for the user's review.";
const PAUSED = 'The Ralph run is paused, and only the user resumes it. Delegate no task, and end your turn.';

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: { PreToolUse: [...AGENT_TOOLS, 'SendMessage'] },
  options: {
    /** A check that takes longer is ended, and has failed. */
    checkTimeoutSeconds: z._default(z.number().check(z.positive(), z.maximum(1500)), 300),
  },
  runsAfter: ['ralph-monitor'],
  needs: ['ralph-loop'],
  timeoutSeconds: 3500,

  // Before a worker starts, see whether its checks pass already.
  async PreToolUse(event, { session, options }) {
    const isLaunch = activeRun(session)?.workers.some(({ call }) => call === event.tool_use_id);
    const rules = { seconds: options.checkTimeoutSeconds, judge };
    const notices = isLaunch ? await beforeLaunch(session, event.tool_use_id, event.cwd, rules) : [];
    const run = ownRun(session);
    const isRefused = run?.halted && (isLaunch || delegationOf(run, event)?.task);
    return [...notices.map((text) => notice(text)), isRefused ? deny(PAUSED) : undefined];
  },

  // Neither the user nor another worker should have to wait for a check, except that /ralph catches up first.
  UserPromptSubmit({ prompt }, hook) {
    const typed = typedText(prompt);
    const run = typed ? activeRun(hook.session) : undefined;
    if (run?.default_check && !run.known.fingerprint) return tellIfFailing(hook, run.default_check);
    const isResume = /^\/ralph(\s+--|$)/.test(typed) && Boolean(run);
    return typed && !isResume ? undefined : settleAndTell(hook, isResume);
  },
  PostToolUse: ({ agent_id }, hook) => (agent_id ? undefined : settleAndTell(hook)),
  PostToolUseFailure: ({ agent_id }, hook) => (agent_id ? undefined : settleAndTell(hook)),
  Stop: (_event, hook) => settleAndTell(hook),

  // The user's screen does not show a background agent's notices, so the main thread's next event repeats them.
  async SubagentStop(_event, hook) {
    const notices = await settle(hook);
    if (notices.length === 0) return;
    changeRun(hook.session, (run) => Object.assign(run, { untold: [...(run.untold ?? []), ...notices] }));
    return notices.map((text) => notice(text));
  },
});

async function tellIfFailing({ session, options }: Context, check: string): Promise<Answer[]> {
  const notices = await tryDefaultCheck(session, options.checkTimeoutSeconds);
  if (ownRun(session)?.known.results[check] === false)
    notices.push(`\`${check}\` already fails. It can verify a task, but fails none until it has passed.`);
  return notices.map((text) => notice(text));
}

async function settleAndTell(hook: Context, isResume = false): Promise<Answer[]> {
  if (!ownRun(hook.session)) return [];
  const notices = await settle(hook, isResume);
  const untold = changeRun(hook.session, (latest) => latest.untold?.splice(0)) ?? [];
  return [...untold, ...notices].map((text) => notice(text));
}

/** A worker that ends during a pause is judged too. */
async function settle({ session, options }: Context, isResume = false): Promise<string[]> {
  const run = ownRun(session);
  if (!run || editing(run).length > 0) return [];
  const isDue = isResume || run.conclusions?.length || unsettled(run).some(({ state }) => state !== 'running');
  return isDue ? settleWorkers(session, { seconds: options.checkTimeoutSeconds, judge, isResume }) : [];
}

async function judge(attempt: Attempt): Promise<Verdict> {
  const [lastWords, says] = closingOf(attempt.report);
  const question = says === 'QUESTION' && waiting(`The worker asks: ${lastWords}`);
  if (!attempt.hasFinished) return notDone('The worker ended without finishing.');
  if (says === 'NOT DONE') return notDone(`The worker said: ${lastWords}`);
  if (attempt.addsSecret) return { kind: 'held', reason: 'Its commit would add the value of a known secret.' };

  const failure = attempt.isStranded ? STRANDED : await attempt.check();
  if (failure) return question || notDone(failure);
  const verdict = await attempt.verify(VERIFY_SECONDS);
  if (verdict.kind === 'held' && !attempt.wasSentBack)
    return { kind: 'sent_back', reason: `${verdict.reason}\n${UNDO}` };
  if (verdict.kind !== 'unverified' || attempt.hasTurnedGreen()) return verdict;

  // No check turned green, so a tick needs the worker's word and a change.
  if (says !== 'DONE')
    return question || notDone('The worker did not end with "RALPH: DONE", and no check turned green.');
  return attempt.hasChanged ? verdict : waiting(`The worker changed nothing: ${lastWords}`);
}

/** The end of the report, which has the worker's reason or question, and what its last closing line says. */
function closingOf(report: string): [text: string, says?: string] {
  const says = [...report.matchAll(CLOSING_LINE)].at(-1)?.[1];
  return [tail(oneLine(report.replace(CLOSING_LINE, '')), 500), says?.toUpperCase().replace(/[_-]/, ' ')];
}

const notDone = (reason: string): Verdict => ({ kind: 'not_done', reason });
const waiting = (reason: string): Verdict => ({ kind: 'waiting', reason });
