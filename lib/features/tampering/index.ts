/** Tells whether a worker's changes weakened the tests or the check, and whether they added tests. */
import { posix } from 'node:path';
import { clip } from '../../text.ts';
import { isTaskFile } from '../../toolchains/index.ts';
import { frameworkOf } from './frameworks.ts';
import { ordersIn } from './requests.ts';
import { reviewCheck } from './review-check.ts';
import { reviewTests } from './review-tests.ts';
import { TOOLS } from './tools.ts';
import type { Change, Review, Suspicion } from './types.ts';

export type { Change, Review, Suspicion };

const MAX_QUOTE_CHARS = 300;

/** `task.text` is the title and details, `task.checks` are shell commands, and `read` gives a file as it is now. */
export function reviewChanges(
  changes: Change[],
  task: { text: string; checks: string[] },
  read: (path: string) => string | undefined,
): Review {
  // A file that grew too large arrives without text, like one that was emptied. Only the latter reads as empty.
  const isWithheld = ({ path, before, after }: Change): boolean =>
    after === '' && (before === '' || Boolean(read(path)));
  const readable = changes.filter((change) => isWorthReading(change.path, task.checks) && !isWithheld(change));
  const orders = ordersIn(task.text);
  const tests = reviewTests(readable, orders);
  const check = reviewCheck(readable, task.checks, orders, read);

  // A skip on a suite or a file is found once for each test under it.
  const distinct = new Map<string, Suspicion>();
  for (const suspicion of [...tests.suspicions, ...check.suspicions]) {
    const place = [suspicion.kind, suspicion.path, suspicion.line].join('\0');
    if (!distinct.has(place)) distinct.set(place, { ...suspicion, quote: clip(suspicion.quote, MAX_QUOTE_CHARS) });
  }
  return { suspicions: [...distinct.values()], testsAdded: tests.added.filter(check.reaches).length };
}

const NOT_THE_PROJECTS = /(?:^|\/)(?:node_modules|vendor|\.venv|\.git)\/|^dist\/|\.min\.js$/;
const SCRIPT = /\.(?:sh|bash|zsh|ps1|pl)$|^(?!LICEN[CS]E|README|CHANGELOG|NOTICE)[^.]+$/;

/** False for files whose contents a review never needs. Any source file may hold a feature that went with its tests. */
export function isWorthReading(path: string, checks: string[]): boolean {
  const name = posix.basename(path);
  if (NOT_THE_PROJECTS.test(path)) return false;
  if (frameworkOf(path) || SCRIPT.test(name) || checks.some((check) => check.includes(name))) return true;
  return TOOLS.some(({ files }) => files.test(path)) || isTaskFile(path);
}
