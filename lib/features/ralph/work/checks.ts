/** Runs checks in the run's tree. */
import { bashToolShell } from '../../../clients/index.ts';
import { isMasked, redact } from '../../../redact.ts';
import { oneLine, printable, someOf, tail } from '../../../text.ts';
import { runBounded } from '../../../time-limit.ts';
import { failingTestsIn } from '../../../toolchains/index.ts';
import { openGate, ruleAgainstOutput } from '../../permissions/index.ts';
import { changesBetween, takeSnapshot } from '../../snapshots/index.ts';
import { verifyChange } from '../../verify/index.ts';
import { haltIfMoved } from './moves.ts';
import { type Site, update } from './site.ts';

const MAX_LITTER = 2000;

/** For each check that has run, why it did not pass. */
export type Failures = Map<string, string | undefined>;

/** Why the check did not pass, or nothing if it did. */
export async function failureOf({ session, place, seconds, signal }: Site, check: string): Promise<string | undefined> {
  if (isMasked(check)) return `\`${check}\` did not run: its secret is not stored, and could not be read again.`;
  signal.throwIfAborted();
  const shell = bashToolShell();
  const command = shell ? [shell, '-c', check] : check;
  const { exitCode, timedOut, output } = await runBounded(command, { cwd: place.root, seconds, signal });
  signal.throwIfAborted();
  if (exitCode === 0) return undefined;
  // Many runners also collect the tests in the workers' worktrees. A copy of the tree has none of those.
  if (/\.claude[\\/]worktrees/.test(output.replaceAll(place.root, ''))) {
    const { runs } = await verifyChange({ place, changes: [], check, seconds, signal, shell });
    if (runs[0]?.exitCode === 0) return undefined;
  }
  const ending = timedOut ? `was ended after ${seconds} s` : `exited with ${exitCode ?? 'a signal'}`;
  const shown = tail(redact(printable(tail(output, 50_000))).trim(), 1300);
  const rule = ruleAgainstOutput(await openGate(session.project), shown, place.root);
  if (rule) return `The output is left out, because it names a file that ${rule} denies.\n(\`${check}\` ${ending})`;
  const failing = oneLine(redact(someOf(failingTestsIn(output), 3)), 150);
  return `${shown}\n(\`${check}\` ${ending}${failing && `, failing ${failing}`})`.trim();
}

/** Stores the results of the checks that ran on the snapshot `before`, and the files that they created. */
export async function noteChecks(site: Site, before: string, failures: Failures, passed: string[] = []): Promise<void> {
  const fingerprint = failures.size > 0 ? await takeSnapshot(site.place) : before;
  // This comes second, so that it covers the snapshot too.
  await haltIfMoved(site);
  const changes = (await changesBetween(site.place, before, fingerprint)) ?? [];
  const created = changes.filter((change) => !change.before).map(({ path }) => path);
  const results = Object.fromEntries(passed.map((check) => [check, true]));
  for (const [check, failure] of failures) results[redact(check)] = failure === undefined;
  update(site, (run) => {
    run.litter = [...new Set([...(run.litter ?? []), ...created])].slice(-MAX_LITTER);
    run.known = { fingerprint, results };
  });
}
