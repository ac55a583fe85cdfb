/** The commit that a shell call made. */
import { type Result, reportedCommit } from '../../clients/index.ts';
import { gitArguments, onlyReads, type SimpleCommand } from '../../shell.ts';
import { exitCodeOwners } from './exit-code.ts';
import type { ShellRun } from './runs.ts';

/** Its hash and its message, as far as they are known. Nothing if no commit is known to have been made. */
export function commitOf({ command, parts }: ShellRun, result: Result): { hash: string; message: string } | undefined {
  const calling = (name: string): SimpleCommand | undefined => parts.find((part) => subcommandOf(part) === name);
  const commit = calling('commit') ?? calling('revert') ?? calling('cherry-pick');
  if (!commit || commit.args.includes('--dry-run')) return undefined;
  const { args } = commit;
  const [, hash = reportedCommit(result), subject = ''] = /^\[[^\]\n]+ ([0-9a-f]{7,})\] (.*)/m.exec(result.text) ?? [];
  // Only git's output shows whether the other two made a commit.
  if (!calling('commit')) return hash ? { hash, message: subject } : undefined;
  const isQuiet = args.some((arg) => /^(-[a-z]*q[a-z]*|--quiet)$/.test(arg));
  const hasPassed = result.status === 'ok' && (isQuiet || exitCodeOwners(command, parts).includes(commit));
  if (!hash && (!hasPassed || /nothing (added )?to commit/.test(result.text))) return undefined;

  const paragraphs = args.filter((_, index) => /^(-[a-z]*m|--message)$/.test(args[index - 1] ?? ''));
  // The client passes a long message as "$(cat <<EOF …)".
  const message = paragraphs.map((each) => each.replace(/^\$\(cat <<.*\n([\s\S]*)\n\s*\w+\s*\)$/, '$1')).join('\n\n');
  return { hash, message: message || subject };
}

/** A team's own wrapper may stand before git, as in `rtk git commit`. */
function subcommandOf(part: SimpleCommand): string | undefined {
  const isWrapped = part.args[0] === 'git' && !onlyReads(part);
  return gitArguments(isWrapped ? { ...part, program: 'git', args: part.args.slice(1) } : part)[0];
}
