/** Tells a command that may have cured an error from one that only ran before the error went away. */
import { onlyReads, type SimpleCommand } from '../../shell.ts';
import { errorLines } from './errors.ts';
import type { ShellRun } from './runs.ts';
import { bashWrites } from './writes.ts';

/** The user allowed it once, which is no reason to offer it to another session. */
export const liftsSafeguard = (command: string): boolean =>
  /\bsudo |\bgit .* -f\b|--(?:force|no-verify|insecure|break-system-packages)\b/.test(command);

const CHANGES_CHECKOUT = /^(?:stash|checkout|switch|restore|reset|revert|pull|merge|rebase|cherry-pick|apply)$/;
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|cs|php|[ch](?:pp)?|vue|svelte)$/;

/** `unclear` changes the code itself, so a pass after it says nothing that another session can use. */
export function effectOf({ command, parts }: ShellRun): 'none' | 'setup' | 'unclear' {
  const changesCheckout = parts.some(({ program, args }) => program === 'git' && CHANGES_CHECKOUT.test(args[0] ?? ''));
  const writesCode = bashWrites(parts, '/').some((path) => SOURCE_FILE.test(path));
  if (changesCheckout || writesCode || liftsSafeguard(command)) return 'unclear';
  return parts.every(isBystander) ? 'none' : 'setup';
}

function isBystander(part: SimpleCommand): boolean {
  const { program, args } = part;
  if (program === 'gh') return /^(?:view|list|checks|diff|status|watch)$/.test(args[1] ?? '');
  return onlyReads(part) || (program === 'git' && /^(?:add|commit|push)$/.test(args[0] ?? ''));
}

const SETS_UP =
  /(?:^|[\s:-])(?:install|i|ci|add|get|sync|tidy|download|migrate|generate|codegen|build|rebuild|setup|bootstrap|init|up|start|restart|login|activate|chmod|clean)(?![\w./])/;

/** Whether the command sets something up, or names what the error names. */
export function isTiedTo(command: string, output: string): boolean {
  const error = errorLines(output).join(' ').toLowerCase();
  const names = command.toLowerCase().match(/\w{4,}/g) ?? [];
  const isNamed = (name: string): boolean => !/^(?:tests?|error|python|node)$/.test(name) && error.includes(name);
  return SETS_UP.test(command) || names.some(isNamed);
}
