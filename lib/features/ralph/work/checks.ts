/** Runs a run's checks. */
import { existsSync } from 'node:fs';
import { isMasked, redact } from '../../../redact.ts';
import { printable, tail } from '../../../text.ts';
import { runBounded } from '../../../time-limit.ts';
import { openGate, ruleAgainstOutput } from '../../permissions/index.ts';
import { changesBetween, type Place, takeSnapshot } from '../../snapshots/index.ts';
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
  const shell = workersShell();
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

/** The client's Bash tool uses the user's shell if that is bash or zsh, and otherwise looks for one of them. */
function workersShell(): string | undefined {
  const { CLAUDE_CODE_SHELL, CLAUDE_CODE_GIT_BASH_PATH, SHELL, ProgramFiles } = process.env;
  const candidates =
    process.platform === 'win32'
      ? [CLAUDE_CODE_GIT_BASH_PATH, `${ProgramFiles}\\Git\\bin\\bash.exe`]
      : [CLAUDE_CODE_SHELL, SHELL, '/bin/zsh', '/usr/bin/zsh', '/bin/bash', '/usr/bin/bash', '/usr/local/bin/bash'];
  return candidates.find((path) => path && /(bash|zsh)[^\\/]*$/.test(path) && existsSync(path));
}

/** Takes a snapshot after checks have run, and notes the files that they created. */
export async function afterChecks(site: Site, place: Place, before: string): Promise<string> {
  const snapshot = await takeSnapshot(place);
  const changes = (await changesBetween(place, before, snapshot)) ?? [];
  const created = changes.filter((change) => !change.before).map(({ path }) => path);
  update(site, (run) => {
    run.litter = [...new Set([...(run.litter ?? []), ...created])].slice(-MAX_LITTER);
  });
  return snapshot;
}
