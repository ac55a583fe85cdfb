/** Tells a checker's new errors from those that it reported before. */
import { statSync } from 'node:fs';
import { readText } from '../../files/text-file.ts';
import { shortHash } from '../../text.ts';
import type { Diagnostic } from './checker.ts';

/** Hashes by which an error is recognised again, strictest first. None has the line's number, so a shift changes nothing. */
export type Keys = [both: string, message: string, codeLine: string, inAnyFile: string];

export interface Known {
  /** The baseline. */
  old: Keys[];
  /** New errors that the model has been told of. */
  told: Keys[];
}

/** Which of the keys may match. Code may move with its old errors, but a mistake made again elsewhere is news. */
const IN_ANY_FILE = [0, 1, 2, 3] as const;
const IN_SAME_FILE = [0, 1, 2] as const;
type Strictness = (typeof IN_ANY_FILE)[number];

export type Keyed = Diagnostic & { keys: Keys };

/** The errors that are neither old nor told, and what is known once they are told. */
export function newErrors(
  current: Keyed[],
  { old, told }: Known,
): { fresh: Keyed[]; known: Known; hasLostOld: boolean } {
  const added = without(current, old, IN_ANY_FILE);
  // A syntax error hides the old errors for a while, so the baseline shrinks only when nothing is new.
  const baseline = added.length ? old : current.map(({ keys }) => keys);
  const known = { old: baseline, told: added.map(({ keys }) => keys) };
  return { fresh: without(added, told, IN_SAME_FILE), known, hasLostOld: current.length - added.length < old.length };
}

/** Each known error accounts for one current error at most, so a second one just like it is new. */
function without(current: Keyed[], known: Keys[], levels: readonly Strictness[]): Keyed[] {
  const unexplained = new Set(current);
  const unused = new Set(known);
  for (const strictness of levels) {
    const candidates = groupByKey(unused, strictness);
    for (const error of unexplained) {
      const match = candidates.get(error.keys[strictness])?.pop();
      if (!match) continue;
      unused.delete(match);
      unexplained.delete(error);
    }
  }
  return [...unexplained];
}

function groupByKey(errors: Set<Keys>, strictness: Strictness): Map<string, Keys[]> {
  const groups = new Map<string, Keys[]>();
  for (const keys of errors) {
    const group = groups.get(keys[strictness]) ?? [];
    group.push(keys);
    groups.set(keys[strictness], group);
  }
  return groups;
}

export function withKeys(diagnostics: Diagnostic[]): Keyed[] {
  const files = new Set(diagnostics.map(({ file }) => file));
  const sources = new Map([...files].map((file) => [file, linesOf(file)]));
  return diagnostics.map((diagnostic) => {
    const sourceLine = sources.get(diagnostic.file)?.[diagnostic.line - 1] ?? '';
    return { ...diagnostic, keys: keysOf(diagnostic, sourceLine.trim()) };
  });
}

function linesOf(file: string): string[] {
  const isReadable = file && statSync(file, { throwIfNoEntry: false })?.isFile();
  if (!isReadable) return [];
  return readText(file)?.split('\n') ?? [];
}

function keysOf({ file, message }: Diagnostic, sourceLine: string): Keys {
  // In output that names no file, any number may be a position.
  const positions = file ? /\blines? \d+|:\d+:\d+/g : /\d+/g;
  const wording = message.replace(positions, '');
  // An old error's wording changes with the types that it quotes, while its code and its line of source stay.
  const code = /\bTS\d+|\bE\d{4}\b/.exec(message)?.[0] ?? wording;
  return [
    shortHash(file + wording + sourceLine),
    shortHash(file + wording),
    shortHash(file + code + sourceLine),
    shortHash(wording + sourceLine),
  ];
}
