/** The commit that a shell call made. */
import { type Result, reportedCommit } from '../../clients/index.ts';
import { gitArguments } from '../../shell.ts';
import { exitCodeOwners } from './exit-code.ts';
import type { ShellRun } from './runs.ts';

/** Its hash and its message, as far as they are known. Nothing if no commit is known to have been made. */
export function commitOf({ command, parts }: ShellRun, result: Result): { hash: string; message: string } | undefined {
  const commit = parts.find((part) => gitArguments(part)[0] === 'commit');
  if (!commit || commit.args.includes('--dry-run')) return undefined;
  const { args } = commit;
  const [, hash = reportedCommit(result), subject = ''] = /^\[[^\]\n]+ ([0-9a-f]{7,})\] (.*)/m.exec(result.text) ?? [];
  const isQuiet = args.some((arg) => /^(-[a-z]*q[a-z]*|--quiet)$/.test(arg));
  const hasPassed = result.status === 'ok' && (isQuiet || exitCodeOwners(command, parts).includes(commit));
  if (!hash && (!hasPassed || /nothing (added )?to commit/.test(result.text))) return undefined;

  const paragraphs = args.filter((_, index) => /^(-[a-z]*m|--message)$/.test(args[index - 1] ?? ''));
  // The client passes a long message as "$(cat <<EOF …)".
  const message = paragraphs.map((each) => each.replace(/^\$\(cat <<.*\n([\s\S]*)\n\s*\w+\s*\)$/, '$1')).join('\n\n');
  return { hash, message: message || subject };
}
