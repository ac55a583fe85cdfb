/** Runs the check on the mixes of a change, within the time limits. */
import { git, projectFiles } from '../../git.ts';
import { redact } from '../../redact.ts';
import { printable, tail } from '../../text.ts';
import { runBounded } from '../../time-limit.ts';
import { failingTestsIn, isAllTests, type TestCounts, testCountsIn } from '../../toolchains/index.ts';
import type { Copy } from '../copy/index.ts';
import type { Edit } from './edits.ts';
import { differs, type MixedFile, type Side, SOURCE_FILE, type Version, writeVersions } from './mixes.ts';

export interface Run {
  /** `edited` is the old tests with only the edit to one that fails on the new code. */
  tests: Side | 'edited';
  /** `none` is without the source files, which shows whether the check reads them from the copy. */
  code: Side | 'none';
  /** `null` if it was stopped. */
  exitCode: number | null;
  seconds: number;
  counts?: TestCounts;
  /** The names of the tests that failed, if the runner prints them. */
  failing: string[];
  /** The end of the output, redacted. */
  output: string;
}

export interface Limits {
  check: string;
  /** The limit for one run. */
  seconds: number;
  /** When all runs must have ended, as a value of `Date.now()`. */
  deadline?: number;
  signal: AbortSignal;
  /** The program that runs `check`. The default is the system's shell. */
  shell?: string;
}

export interface Runner {
  /** A mix with the same files as an earlier one is not run again. `edit` is applied on top of the mix. */
  run: (tests: Run['tests'], code: Run['code'], edit?: Edit) => Promise<Run>;
  /** Runs each again, and throws if one ends differently. */
  repeat: (...runs: Run[]) => Promise<void>;
}

export const passes = (run: Run): boolean => run.exitCode === 0;
export const count = (run: Run, outcome: keyof TestCounts): number => run.counts?.[outcome] ?? 0;
export const ran = (run: Run): number => count(run, 'passed') + count(run, 'failed');

const MAX_OUTPUT_CHARS = 2000;

/** Each run is added to `runs`. */
export function runnerFor(copy: Copy, files: MixedFile[], limits: Limits, runs: Run[]): Runner {
  type Mix = Map<string, Version | undefined>;
  const { seconds, deadline = Infinity, signal, shell } = limits;
  const check = copy.relocate(limits.check);
  const mixes = new Map<Run, Mix>();
  const untracked = async (): Promise<string[]> =>
    (await git(copy.root, ['ls-files', '-z', '--others', '--exclude-standard']))?.split('\0').filter(Boolean) ?? [];
  let time = 0;

  const execute = async ({ tests, code }: Pick<Run, 'tests' | 'code'>, mix: Mix): Promise<Run> => {
    signal.throwIfAborted();
    const left = Math.min(seconds, (deadline - Date.now()) / 1000);
    if (left <= 0) throw new Error('the time for its runs ran out');
    // Some build tools compare times in whole seconds.
    time = Math.max(Date.now(), time) + 1000;
    writeVersions(copy, mix, new Date(time));
    const present = new Set(await untracked());
    const began = performance.now();
    const ended = await runBounded(shell ? [shell, '-c', check] : check, {
      cwd: copy.root,
      seconds: left,
      env: copy.env,
      signal,
    });
    signal.throwIfAborted();
    const output = printable(ended.output).replaceAll(`${copy.root}/`, '');
    const run: Run = {
      tests,
      code,
      exitCode: ended.exitCode ?? null,
      seconds: Math.round((performance.now() - began) / 100) / 10,
      counts: testCountsIn(output),
      failing: failingTestsIn(output).map(redact).sort(),
      output: tail(redact(tail(output, 50_000)).trim(), MAX_OUTPUT_CHARS),
    };
    runs.push(run);
    mixes.set(run, mix);
    if (ended.timedOut) throw new Error(`a run of the check was ended after ${Math.round(left)} s`);
    // What one run leaves, such as a new snapshot, must not decide the next.
    const litter = (await untracked()).filter((path) => !present.has(path));
    writeVersions(copy, new Map(litter.map((path) => [path, undefined])), new Date(time));
    return run;
  };

  return {
    async run(tests, code, edit) {
      const sideOf = (file: MixedFile) =>
        file.versions[tests === 'new' ? 'new' : 'old'][code === 'old' ? 'old' : 'new'];
      const mix: Mix = new Map(files.map((file) => [file.path, sideOf(file)]));
      const edited = edit && mix.get(edit.path);
      if (edited) mix.set(edit.path, { ...edited, text: edited.text.replace(edit.before, () => edit.after) });
      const all = code === 'none' ? [...mix.keys(), ...(await projectFiles(copy.root))] : [];
      for (const path of all.filter((path) => SOURCE_FILE.test(path) && !isAllTests(path))) mix.set(path, undefined);
      const same = [...mixes].find(
        ([, other]) => code !== 'none' && [...mix].every(([path, each]) => !differs(each, other.get(path))),
      );
      return same?.[0] ?? execute({ tests, code }, mix);
    },
    async repeat(...earlier) {
      for (const run of earlier) {
        const again = await execute(run, mixes.get(run) as Mix);
        const isAlike = run.failing.length === 0 || run.failing.some((name) => again.failing.includes(name));
        if (passes(again) !== passes(run) || !isAlike)
          throw new Error('the check is flaky: two runs on the same files ended differently');
      }
    },
  };
}
