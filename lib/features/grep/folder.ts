/** Where a command that has finished was run. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, normalize, resolve, sep } from 'node:path';
import type { SimpleCommand } from '../../shell.ts';

/**
 * The folder that a line's opening `cd` led to, or nothing if that is not certain. `cwd` is the client's folder after
 * the call. It follows a `cd`, but not in a subshell, in a subagent or out of the project.
 */
export function folderOfLine(commands: SimpleCommand[], cwd: string): string | undefined {
  const [move, another] = commands.filter(({ program }) => program === 'cd');
  if (!move) return cwd;
  const target = (move.args[0] ?? '~').replace(/^~(?=\/|$)/, homedir);
  if (another || move !== commands[0] || /^[-~]|[$`*?]/.test(target)) return undefined;
  if (isAbsolute(target)) return target;

  const ifNotFollowed = resolve(cwd, target);
  if (ifNotFollowed === cwd) return cwd;
  const names = normalize(target)
    .split(sep)
    .filter((name) => name && name !== '..');
  const mayHaveFollowed = names.length === 0 || cwd.endsWith(sep + names.join(sep));
  if (!mayHaveFollowed) return ifNotFollowed;
  return existsSync(ifNotFollowed) ? undefined : cwd;
}
