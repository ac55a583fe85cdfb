#!/usr/bin/env -S npx tsx
/** Judges a task when its worker ends. The evidence decides whether it is ticked, and whether it counts as verified. */
import { AGENT_TOOLS, type Answer, defineHook, deny, type HookContext, notice, plural } from 'hookline';
import {
  type Attempt,
  activeRun,
  beforeLaunch,
  changeRun,
  delegationOf,
  editing,
  ownRun,
  settleWorkers,
  unsettled,
  type Verdict,
} from 'hookline/ralph';
import { typedText } from 'hookline/transcript';
import * as z from 'zod/mini';

type Context = HookContext<{ checkTimeoutSeconds: number }>;

const PAUSED = 'The Ralph run is paused, and only the user resumes it. Delegate no task, and end your turn.';

export default defineHook(import.meta, {
  tools: { PreToolUse: [...AGENT_TOOLS, 'SendMessage'] },
  options: {
    /** A check that takes longer is ended, and has failed. */
    checkTimeoutSeconds: z._default(z.number().check(z.positive(), z.maximum(1500)), 300),
  },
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
    const isResume = /^\/ralph(\s+--|$)/.test(typed) && Boolean(activeRun(hook.session));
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
  if (!attempt.hasFinished) return notDone('The worker ended without finishing.');
  if (attempt.objection) return notDone(`The worker said: ${attempt.objection}`);
  if (attempt.addsSecret) return { kind: 'held', reason: 'Its commit would add the value of a known secret.' };
  if (attempt.tampering) {
    const lines = `These changes weaken the tests or the check:\n${attempt.tampering}`;
    if (attempt.wasSentBack) return { kind: 'held', reason: lines };
    return { kind: 'sent_back', reason: `${lines}\nUndo them. If they stand, the task is held for the user's review.` };
  }

  const failure = await attempt.check();
  if (failure) return notDone(failure);
  if (!attempt.hasChanged) return judgeUnchanged(attempt);
  if (!attempt.hasCheck) return unverified('it has no check');

  const doubt = await attempt.doubt();
  if (doubt) return unverified(doubt);
  if (attempt.failedBefore) return { kind: 'verified', reason: 'it failed before' };
  if (attempt.testsAdded > 0) return { kind: 'verified', reason: `${plural(attempt.testsAdded, 'test')} added` };
  return unverified('its check runs no new test, and did not fail before this task or may have been fixed by another');
}

function judgeUnchanged(attempt: Attempt): Verdict {
  const { hasCheck, claimsDone, failedBefore, mayHaveWritten, hasTreeChanged, isIsolated } = attempt;
  if (isIsolated && mayHaveWritten)
    return notDone(
      'Nothing came from its worktree: ignored files and the roadmap stay there. Redo it without isolation.',
    );
  if (!hasCheck && claimsDone && mayHaveWritten)
    return unverified('it has no check, and no change that counts is seen');
  if (!hasCheck && claimsDone) return unverified('it has no check, and the worker says that it needs no change');
  if (failedBefore && (mayHaveWritten || hasTreeChanged))
    return unverified("its check passes now, but git sees no change in its worker's calls");
  return notDone('The worker changed nothing.');
}

const notDone = (reason: string): Verdict => ({ kind: 'not_done', reason });
const unverified = (reason: string): Verdict => ({ kind: 'unverified', reason });
