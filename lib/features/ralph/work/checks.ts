/** Runs a run's checks. */
import { bashToolShell } from '../../../clients/claude-code/environment.ts';
import { isMasked, redact } from '../../../redact.ts';
import { printable, tail } from '../../../text.ts';
import { runBounded } from '../../../time-limit.ts';
import { openGate, ruleAgainstOutput } from '../../permissions/index.ts';
import { changesBetween, type Place, takeSnapshot } from '../../snapshots/index.ts';
import { haltIfMoved } from './moves.ts';
import { type Site, update } from './site.ts';

const MAX_LITTER = 2000;

/** Why the check did not pass, or nothing if it did. */
export async function failureOf(
  { session, seconds, signal }: Site,
  check: string,
  cwd: string,
): Promise<string | undefined> {
  if (isMasked(check)) return `\`${check}\` did not run: its secret is not stored, and could not be read again.`;
  signal.throwIfAborted();
  const shell = bashToolShell();
  const command = shell ? [shell, '-c', check] : check;
  const { exitCode, timedOut, output } = await runBounded(command, { cwd, seconds, signal });
  signal.throwIfAborted();
  if (exitCode === 0) return undefined;
  const ending = timedOut ? `was ended after ${seconds} s` : `exited with ${exitCode ?? 'a signal'}`;
  const shown = tail(redact(printable(tail(output, 50_000))).trim(), 1300);
  const rule = ruleAgainstOutput(await openGate(session.project), shown, cwd);
  return `${rule ? `The output is left out, because it names a file that ${rule} denies.` : shown}\n(\`${check}\` ${ending})`.trim();
}

/** Whether a failure from `failureOf` is the shell's, for a program that it could not find or run. */
export const couldNotStart = (failure: string): boolean => / exited with 12[67]\)$/.test(failure);

/** Takes a snapshot after checks have run, and notes the files that they created. */
export async function afterChecks(site: Site, place: Place, before: string): Promise<string> {
  const snapshot = await takeSnapshot(place);
  // This comes second, so that it covers the snapshot too.
  await haltIfMoved(site);
  const changes = (await changesBetween(place, before, snapshot)) ?? [];
  const created = changes.filter((change) => !change.before).map(({ path }) => path);
  update(site, (run) => {
    run.litter = [...new Set([...(run.litter ?? []), ...created])].slice(-MAX_LITTER);
  });
  return snapshot;
}
