#!/usr/bin/env -S npx tsx
/** Runs the project's own checker after an edit, and reports only the errors that are new. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import * as z from 'zod/mini';
import {
  baselineOf,
  chooseCheckers,
  type Diagnostic,
  type Gap,
  idOf,
  type Job,
  type Known,
  newErrors,
  type Report,
  runChecker,
  TOO_SLOW,
  whenFree,
} from '../lib/features/checkers/index.ts';
import {
  type Answer,
  block,
  context,
  defineHook,
  EDIT_TOOLS,
  type EventOf,
  editedFile,
  findCheckout,
  type HookContext,
  isInside,
  type Memo,
  notice,
  now,
  once,
  oneLine,
  plural,
  projectPath,
  readText,
  type Session,
  shortHash,
} from '../lib/index.ts';

const options = {
  /** A checker that takes longer after an edit runs once at Stop instead. */
  editSeconds: z._default(z.number().check(z.positive()), 5),
  /** The limit for the run before the first edit, and for the run at Stop. */
  timeoutSeconds: z._default(z.number().check(z.positive(), z.maximum(900)), 60),
  /** Checkers that may execute the project's code: build scripts for cargo, plugins for mypy. */
  trust: z._default(z.array(z.enum(['cargo', 'mypy'])), []),
  /** A checker of your own, run by the shell in the project's root after an edit to a file with one of `commandFor`'s endings. */
  command: z._default(z.string(), ''),
  commandFor: z._default(z.array(z.string()), []),
  maxErrors: z._default(z.number(), 10),
};
type Options = z.output<z.ZodMiniObject<typeof options>>;

export default defineHook(import.meta, {
  tools: EDIT_TOOLS,
  options,
  commandOptions: ['trust', 'command'],
  timeoutSeconds: 3500,

  // The errors that are there before the first edit are not the model's.
  async PreToolUse(event, hook) {
    const { jobs, refused } = jobsFor(event, hook);
    for (const job of jobs) {
      const memo = stateOf(hook.session, job);
      const head = branchOf(hook.project.root);
      // A checker that could not run may have been mended since. One that timed out would only do so again.
      const isCurrent = ({ head: taken, problem }: State): boolean =>
        taken === head && (!problem || problem.startsWith(TOO_SLOW));
      // Errors that wait for the Stop must not become part of a new baseline.
      if (isCurrent(memo.read()) || isDeferred(job, hook.session)) continue;
      await alone(job, hook, async () => {
        if (isCurrent(memo.read())) return;
        const started = now();
        const result = await runChecker(job, hook.options.timeoutSeconds, hook.project);
        // A first run is cold, so only one that is far too slow decides by itself.
        const isSlow = now() - started > 3000 * hook.options.editSeconds;
        const old = typeof result === 'string' ? [] : baselineOf(result.diagnostics);
        const problem = typeof result === 'string' ? result : blockedBy(result, hook);
        memo.update(() => ({ head, old, told: [], isSlow, problem }));
      });
    }
    return sayRefused(refused, hook);
  },

  async PostToolUse(event, hook) {
    const { file, jobs, missing, refused } = jobsFor(event, hook);
    const untold = missing ? once(hook.session, 'unchecked').claim(missing) : [];
    const lines = untold.map((reason) => `Not checked, now or after later edits: ${reason}`);
    for (const job of jobs) {
      const report = await alone(job, hook, () => checkEdit(job, file, hook));
      if (report !== '') lines.push(report ?? `Not checked: ${job.checker} ${BUSY}`);
    }
    return [context(lines.join('\n')), sayRefused(refused, hook)];
  },

  async Stop({ background_tasks }, hook) {
    const { jobs } = deferred(hook.session).read();
    // An agent that is still editing would be blamed for half-done work.
    if (jobs.length === 0 || background_tasks?.some(({ type }) => type === 'subagent')) return;
    deferred(hook.session).update(() => ({ jobs: [] }));
    const answers = [];
    // The program to run is found afresh, and never taken from a record.
    const current = jobs.flatMap((job) =>
      jobsForFile(job.file ?? '', hook).jobs.filter((each) => idOf(each) === idOf(job)),
    );
    for (const job of current) {
      const result = (await alone(job, hook, () => runChecker(job, hook.options.timeoutSeconds, hook.project))) ?? BUSY;
      const report = typeof result !== 'string' && describe(job, result, stateOf(hook.session, job), hook);
      if (report) answers.push(block(report));
      else if (typeof result === 'string') answers.push(notice(`The edits were not checked: ${job.checker} ${result}`));
    }
    return answers;
  },

  advise({ project: { root }, options }) {
    const samples = {
      'Cargo.toml': 'x.rs',
      'mypy.ini': 'x.py',
      'pyproject.toml': 'x.py',
      'setup.cfg': 'x.py',
      'tsconfig.json': 'x.ts',
      'go.mod': 'x.go',
    };
    const gaps = Object.entries(samples).flatMap(([manifest, file]) =>
      existsSync(join(root, manifest)) ? (builtInJobs(root, join(root, file), options).missing ?? []) : [],
    );
    return [...new Set(gaps)].map((gap) => `post-edit-diagnostics does not check all edits: ${gap}`);
  },
});

type Hook = HookContext<Options>;
/** `refused` has the programs that were passed over because they came with the clone. */
type Plan = { jobs: Job[]; missing?: string; refused?: string[] };

/** What to tell the model after its edit to `file`. Empty if all is well. */
async function checkEdit(job: Job, file: string, hook: Hook): Promise<string> {
  const memo = stateOf(hook.session, job);
  const { head, problem, isSlow } = memo.read();
  if (problem) return `Not checked: ${job.checker} (before this edit) ${problem}`;
  if (!head) return `Not checked: ${job.checker} did not run before the edit.`;
  const result = isSlow ? TOO_SLOW : await runChecker(job, hook.options.editSeconds, hook.project);
  if (typeof result !== 'string') return describe(job, result, memo, hook, file);
  if (!result.startsWith(TOO_SLOW)) return `Not checked: ${job.checker} ${result}`;
  memo.update((state) => ({ ...state, isSlow: true }));
  deferred(hook.session).update(({ jobs }) => ({
    jobs: [...jobs.filter((other) => idOf(other) !== idOf(job)), { ...job, file }],
  }));
  return `Not checked yet: ${job.checker} is too slow for every edit, and runs when you stop.`;
}

function sayRefused(programs: string[] = [], { session, project }: Hook): Answer | undefined {
  const fresh = once(session, 'refused').claim(...programs.map((program) => projectPath(project.root, program)));
  if (fresh.length === 0) return undefined;
  return notice(
    `Hookline did not run ${fresh.join(', ')}: a user-wide install runs no program that came with a clone.`,
  );
}

const BUSY = 'was kept waiting by another run of it.';

/** One copy of a checker runs at a time. Nothing if the wait for another outlasts the limit for a run. */
function alone<Result>(job: Job, hook: Hook, action: () => Promise<Result>): Promise<Result | undefined> {
  return whenFree(job, hook.options.timeoutSeconds, hook.project, action);
}

function jobsFor(
  { tool_name, tool_input }: EventOf<'PreToolUse' | 'PostToolUse'>,
  hook: Hook,
): Plan & { file: string } {
  const edited = editedFile(tool_name, tool_input);
  return jobsForFile(edited && resolve(hook.project.root, edited), hook);
}

function jobsForFile(file: string, { project: { root }, options }: Hook): Plan & { file: string } {
  if (!file || !isInside(root, file) || isInside(join(root, '.claude'), file)) return { file, jobs: [] };
  const { jobs, missing, refused } = builtInJobs(root, file, options);
  const { command, commandFor } = options;
  const isForCommand =
    command && (commandFor.length ? commandFor.some((ending) => file.endsWith(ending)) : !/\.(md|txt)$/.test(file));
  return isForCommand
    ? { file, jobs: [...jobs, { checker: 'command', cwd: root, program: command }], refused }
    : { file, jobs, missing, refused };
}

/** The checkers for a file, or why there is none. */
function builtInJobs(root: string, file: string, options: Options): Plan {
  const { jobs, gap, refused } = chooseCheckers(root, file, options.trust);
  return { jobs, refused, missing: gap && describeGap(gap) };
}

function describeGap(gap: Gap): string {
  switch (gap.reason) {
    case 'no-tsconfig':
      return 'there is no tsconfig.json.';
    case 'not-installed':
      return `${gap.checker} is not installed.`;
    case 'no-python-checker':
      return 'none of pyright, mypy and ruff is installed.';
    case 'came-with-clone':
      return 'the checker came with the clone, so it is not run.';
    case 'untrusted':
      return `${gap.checker} would run this project's code. To allow that, put { "post-edit-diagnostics": { "trust": ["${gap.checker}"] } } in hookline.json.`;
  }
}

interface State extends Known {
  /** The branch that the baseline was taken on; empty before that. */
  head: string;
  isSlow: boolean;
  problem: string;
}

const stateOf = (session: Session, job: Job): Memo<State> =>
  session.memo<State>(`errors-${idOf(job)}`, { head: '', old: [], told: [], isSlow: false, problem: '' });
const deferred = (session: Session): Memo<{ jobs: (Job & { file?: string })[] }> =>
  session.memo<{ jobs: Job[] }>('deferred-checks', { jobs: [] });
const branchOf = (root: string): string => shortHash(readText(join(findCheckout(root)?.gitDir ?? root, 'HEAD')) ?? '');

function isDeferred(job: Job, session: Session): boolean {
  const { jobs } = deferred(session).read();
  return jobs.some((other) => idOf(other) === idOf(job));
}

function blockedBy({ blocker }: Report, { project }: Hook): string {
  return blocker ? `cannot see past the error at ${projectPath(project.root, blocker.file)}:${blocker.line}.` : '';
}

function describe(job: Job, report: Report, memo: Memo<State>, hook: Hook, edited?: string): string {
  const { fresh, known } = newErrors(report.diagnostics, memo.read());
  memo.update((state) => ({ ...state, ...known }));
  if (fresh.length) return listErrors(job, fresh, hook);
  if (report.blocker) return `Not checked: ${job.checker} ${blockedBy(report, hook)}`;
  if (edited && isLeftOut(edited, report)) return `Not checked: no tsconfig includes ${basename(edited)}.`;
  return '';
}

function listErrors(job: Job, errors: Diagnostic[], { project, options }: Hook): string {
  const rows = errors.slice(0, options.maxErrors).map(({ file, line, message }) => {
    const place = file ? `${projectPath(project.root, file)}:${line}: ` : '';
    return place + oneLine(message, 400);
  });
  if (errors.length > rows.length) rows.push(`and ${errors.length - rows.length} more`);
  const name = job.checker === 'command' ? `\`${job.program}\`` : job.checker;
  return `${name} reports ${plural(errors.length, 'new error')}:\n${rows.join('\n')}`;
}

function isLeftOut(file: string, { covered }: Report): boolean {
  if (!covered || !existsSync(file)) return false;
  return !covered.has(file) && !covered.has(realpathSync(file));
}
