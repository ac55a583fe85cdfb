/** Tells a command that is another way to write one that failed. */
import { checksIn, includes } from '../../toolchains/index.ts';

/** A variant may replace this many words, or add or drop twice as many. */
const MAX_CHANGED_WORDS = 2;

/** Without what only says where the project is, or how much output to show. */
export const plainCommand = (command: string): string =>
  command.replace(/^cd (?:\/\S+|"\/[^"]*") && | 2>&1| \| (?:tail|head)(?: -n)?(?: -?\d+)?$/g, '').trim();

/** The steps of `a && b` that follow nothing but checks. A step after `cd` or `source` may pass because of that. */
export function unaidedSteps(command: string): string[] {
  const steps = command.split(' && ');
  const firstAid = steps.length > 1 ? steps.findIndex((step) => checksIn(step).length === 0) : 0;
  return firstAid < 0 ? steps : steps.slice(0, firstAid + 1);
}

/** What `passed` changes in `failed`, in words that another session would share. Nothing if it is no close variant. */
export function changeBetween(failed: string, passed: string): string | undefined {
  const before = failed.split(/\s+/);
  const after = passed.split(/\s+/);
  const start = sharedLength(before, after);
  const end = sharedLength(before.slice(start).reverse(), after.slice(start).reverse());
  const dropped = before.slice(start, before.length - end).map(generalised);
  const added = after.slice(start, after.length - end).map(generalised);

  const limit = dropped.length && added.length ? MAX_CHANGED_WORDS : 2 * MAX_CHANGED_WORDS;
  const isClose = start + end > 0 && Math.max(dropped.length, added.length) <= limit;
  // Another file or number is another request, and not another way to make the same one.
  const isOtherTarget = [dropped, added].some((words) => words.length > 0 && words.every((word) => word === TARGET));
  if (!isClose || isOtherTarget || dropped.join() === added.join() || !checksAsMuch(failed, passed)) return undefined;
  return `${after[0]}: ${dropped.join(' ')} → ${added.join(' ')}`;
}

function sharedLength(a: string[], b: string[]): number {
  const index = a.findIndex((word, at) => word !== b[at]);
  return index < 0 ? a.length : index;
}

const TARGET = '…';
const PROGRAM_OR_OPTION = /^(?:-|\w+=|\.\/\w+$)|\bbin\/|^[a-z]+\d[\d.]*$/;
const generalised = (word: string): string => (/[/.\d"']/.test(word) && !PROGRAM_OR_OPTION.test(word) ? TARGET : word);

/** A check that passes because it looks at less does not replace the one that failed. */
function checksAsMuch(failed: string, passed: string): boolean {
  const later = checksIn(passed);
  return checksIn(failed).every((check) => later.some((other) => includes(other, check)));
}
