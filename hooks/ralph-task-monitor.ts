#!/usr/bin/env -S npx tsx
/** Judges a task when its worker ends. The evidence decides whether it is ticked, and whether it counts as verified. */
import * as z from 'zod/mini';
import {
  type Attempt,
  activeRun,
  beforeLaunch,
  changeRun,
  editing,
  settleWorkers,
  unsettled,
  type Verdict,
} from '../lib/features/ralph/index.ts';
import { typedText } from '../lib/features/transcript/index.ts';
import { AGENT_TOOLS, type Answer, defineHook, type HookContext, notice, plural } from '../lib/index.ts';

type Context = HookContext<{ checkTimeoutSeconds: number }>;

export default defineHook(import.meta, {
  tools: { PreToolUse: [...AGENT_TOOLS, 'SendMessage'] },
  options: {
    /** A check that takes longer is ended, and has failed. */
    checkTimeoutSeconds: z._default(z.number().check(z.positive(), z.maximum(1500)), 300),
  },
  needs: ['ralph-loop'],
  timeoutSeconds: 3500,

  // Before a worker starts, see whether its checks pass already.
  async PreToolUse({ tool_use_id, cwd }, { session, options }) {
    if (!activeRun(session)?.workers.some(({ call }) => call === tool_use_id)) return;
    const notices = await beforeLaunch(session, tool_use_id, cwd, { seconds: options.checkTimeoutSeconds, judge });
    return notices.map((text) => notice(text));
  },

  // Neither the user nor another worker should have to wait for a check.
  UserPromptSubmit: ({ prompt }, context) => (typedText(prompt) ? undefined : settleAndTell(context)),
  PostToolUse: ({ agent_id }, context) => (agent_id ? undefined : settleAndTell(context)),
  PostToolUseFailure: ({ agent_id }, context) => (agent_id ? undefined : settleAndTell(context)),
  Stop: (_event, context) => settleAndTell(context),

  // The user's screen does not show a background agent's notices, so the main thread's next event repeats them.
  async SubagentStop(_event, context) {
    const notices = await settle(context);
    if (notices.length === 0) return;
    changeRun(context.session, (run) => Object.assign(run, { untold: [...(run.untold ?? []), ...notices] }));
    return notices.map((text) => notice(text));
  },
});

async function settleAndTell(context: Context): Promise<Answer[]> {
  if (!activeRun(context.session)) return [];
  const notices = await settle(context);
  const untold = changeRun(context.session, (latest) => latest.untold?.splice(0)) ?? [];
  return [...untold, ...notices].map((text) => notice(text));
}

async function settle({ session, options }: Context): Promise<string[]> {
  const run = activeRun(session);
  if (!run || editing(run).length > 0 || unsettled(run).every(({ state }) => state === 'running')) return [];
  return settleWorkers(session, { seconds: options.checkTimeoutSeconds, judge });
}

async function judge(attempt: Attempt): Promise<Verdict> {
  if (!attempt.hasFinished) return notDone('The worker ended without finishing.');
  if (attempt.objection) return notDone(`The worker said: ${attempt.objection}`);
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
  return unverified('its check passes, but was not seen to fail for want of this task, and runs no new test');
}

function judgeUnchanged({ hasCheck, claimsDone, failedBefore, mayHaveWritten, isIsolated }: Attempt): Verdict {
  if (isIsolated && mayHaveWritten)
    return notDone(
      'Nothing came from its worktree: ignored files and the roadmap stay there. Redo it without isolation.',
    );
  if (!hasCheck && claimsDone && mayHaveWritten)
    return unverified('it has no check, and no change that counts is seen');
  if (!hasCheck && claimsDone) return unverified('it has no check, and the worker says that it needs no change');
  if (failedBefore && mayHaveWritten) return unverified('its check passes now, but git sees no change');
  return notDone('The worker changed nothing.');
}

const notDone = (reason: string): Verdict => ({ kind: 'not_done', reason });
const unverified = (reason: string): Verdict => ({ kind: 'unverified', reason });
