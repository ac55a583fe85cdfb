#!/usr/bin/env -S npx tsx
/** Settles a task when its worker ends. Only a passing check completes it and ticks it in the user's file. */
import * as z from 'zod/mini';
import {
  activeRun,
  changedBy,
  changeRun,
  checksOf,
  fingerprintOf,
  MAX_ATTEMPTS,
  type Run,
  settle,
  type Task,
  taskOf,
  tick,
  unsettled,
  whileQuiet,
  withOriginals,
} from '../lib/features/ralph/index.ts';
import {
  AGENT_TOOLS,
  type Answer,
  defineHook,
  errorMessage,
  type HookContext,
  isMasked,
  notice,
  printable,
  redact,
  runBounded,
  tail,
} from '../lib/index.ts';

type Context = HookContext<{ checkTimeoutSeconds: number }>;

export default defineHook(import.meta, {
  tools: { PreToolUse: [...AGENT_TOOLS, 'SendMessage'] },
  options: {
    /** A check that takes longer is ended, and has failed. */
    checkTimeoutSeconds: z._default(z.number().check(z.positive(), z.maximum(1500)), 300),
  },
  needs: ['ralph-loop'],
  timeoutSeconds: 3500,

  // Before a lone worker starts, see whether its checks pass already.
  async PreToolUse({ tool_use_id }, context) {
    const { session, project } = context;
    if (!activeRun(session)?.workers.some(({ call }) => call === tool_use_id)) return;
    const baseline = async (stored: Run): Promise<Answer[]> => {
      const run = await withOriginals(project.root, stored);
      const answers = await settleAll(run, context);
      const task = taskOf(run, run.workers.find(({ call }) => call === tool_use_id)?.task);
      const fingerprint = await fingerprintOf(project.root, run.file);
      const results = run.known.fingerprint === fingerprint ? { ...run.known.results } : {};
      const checks = task && !task.earned ? checksOf(run, task) : [];
      const unknown = checks.filter((check) => !Object.hasOwn(results, redact(check)));
      for (const check of unknown) results[redact(check)] = (await failureOf(check, context)) === undefined;
      // A check may leave files behind, and those are not the worker's doing.
      const before = unknown.length ? await fingerprintOf(project.root, run.file) : fingerprint;
      changeRun(session, (latest) => {
        latest.known = { fingerprint: before, results };
        for (const worker of latest.workers) if (worker.state === 'running') worker.before = before;
        if (checks.some((check) => !results[redact(check)]))
          Object.assign(taskOf(latest, task?.id) ?? {}, { earned: true });
      });
      return answers;
    };
    return whileQuiet(session, baseline, tool_use_id);
  },

  PostToolUse: afterEvent,
  PostToolUseFailure: afterEvent,
  SubagentStop: afterEvent,
  UserPromptSubmit: afterEvent,
  Stop: afterEvent,
});

function afterEvent(_event: unknown, context: Context): Promise<Answer[] | undefined> | undefined {
  const run = activeRun(context.session);
  if (!run || unsettled(run).every(({ state }) => state === 'running')) return undefined;
  return whileQuiet(context.session, async (quiet) =>
    settleAll(await withOriginals(context.session.project.root, quiet), context),
  );
}

/** Workers that ended side by side are settled together, and share one run of each check. */
async function settleAll(run: Run, context: Context): Promise<Answer[]> {
  const { session, project } = context;
  const ended = unsettled(run).filter(({ state }) => state !== 'running');
  if (ended.length === 0) return [];
  const fingerprint = await fingerprintOf(project.root, run.file);
  const failures = new Map<string, string | undefined>();
  const answers: Answer[] = [];

  for (const worker of ended) {
    const open = taskOf(run, worker.task);
    let failure: string | undefined;
    for (const check of open?.status === 'open' && worker.state === 'ended' ? checksOf(run, open) : []) {
      if (!failure && !failures.has(check)) failures.set(check, await failureOf(check, context));
      failure ??= failures.get(check);
    }
    const task = changeRun(session, (latest) => {
      const same = latest.workers.find(({ call }) => call === worker.call);
      return same && settle(latest, same, changedBy(latest, same, fingerprint), failure);
    });
    if (task)
      answers.push(notice(`Ralph: ${task.id} ${verdictOn(task)}.${await updateList(project.root, run.file, task)}`));
  }

  const results = Object.fromEntries([...failures].map(([check, failure]) => [redact(check), failure === undefined]));
  run.known = { fingerprint: failures.size ? await fingerprintOf(project.root, run.file) : fingerprint, results };
  changeRun(session, (latest) => Object.assign(latest, { known: run.known }));
  return answers;
}

async function failureOf(check: string, { project, options }: Context): Promise<string | undefined> {
  if (isMasked(check)) return `\`${check}\` did not run: its secret is not stored, and could not be read again.`;
  const seconds = options.checkTimeoutSeconds;
  const { exitCode, timedOut, output } = await runBounded(check, { cwd: project.root, seconds });
  if (exitCode === 0) return undefined;
  const ending = timedOut ? `was ended after ${seconds} s` : `exited with ${exitCode ?? 'a signal'}`;
  return `${tail(redact(printable(tail(output, 50_000))).trim(), 1300)}\n(\`${check}\` ${ending})`.trim();
}

function verdictOn({ status, basis, failures }: Task): string {
  if (status === 'done') return basis === 'check' ? 'passed its check' : 'is done, unverified';
  return `failed attempt ${failures} of ${MAX_ATTEMPTS}${status === 'blocked' ? ' and is blocked' : ''}`;
}

/** A box that the worker ticked for a task that then failed is cleared again. */
async function updateList(root: string, file: string, { key, status }: Task): Promise<string> {
  try {
    return (await tick(root, file, key, status === 'done')) || status !== 'done'
      ? ''
      : ` It is no longer in ${file}, so nothing was ticked.`;
  } catch (error) {
    return ` ${file} could not be updated: ${errorMessage(error)}`;
  }
}
