/** Keys find a task again in a list that has been edited. Its words count for more than its number, which can move. */
import { isCopyOf, isMasked, redact } from '../../../redact.ts';
import { parseFields } from '../../../values.ts';
import { collect } from './collect.ts';
import type { Entry, Reading, Target } from './entry.ts';
import { withoutNumber } from './labels.ts';

interface Key {
  title: string;
  label?: string;
  under: string;
  /** It was the `nth`, from 0, `of` this many tasks with the same words. */
  nth: number;
  of: number;
  tag?: string;
}

export function keysOf({ entries, tag }: Reading): Map<Entry, string> {
  const keys = new Map<Entry, string>();
  for (const namesakes of byWords(entries).values()) {
    for (const [nth, entry] of namesakes.entries()) {
      const key: Key = {
        title: redact(entry.title),
        label: entry.label && redact(entry.label),
        under: wordsOf(entry.under),
        nth,
        of: namesakes.length,
        tag: tag && redact(tag),
      };
      keys.set(entry, JSON.stringify(key));
    }
  }
  return keys;
}

export const tagIn = (key: string): string | undefined => parseKey(key)?.tag;

/** The function that it gives remembers its answers, since each key is tried on every task. */
export function targetFinder(reading: Reading): (key: string) => Target | undefined {
  const index = byWords(reading.entries);
  const known = new Map<string, Target | undefined>();
  const find = (text: string): Target | undefined => {
    const key = parseKey(text);
    if (!key) return reading.byPlainKey(text);
    if (key.tag && reading.tag && !isCopyOf(key.tag, reading.tag)) return undefined;
    const namesakes = index.get(wordsOf(key.title));
    const entry = namesakes ? among(namesakes, key) : reworded(reading.entries, key);
    return entry && { entry, marked: entry.marked };
  };
  return (key) => {
    if (!known.has(key)) known.set(key, find(key));
    return known.get(key);
  };
}

/** Picks among tasks with the key's words. Where that would be a guess it picks none: no tick beats a wrong one. */
function among(namesakes: Entry[], key: Key): Entry | undefined {
  if (key.of === 1 && namesakes.length === 1) return namesakes[0];
  const inGroup = namesakes.filter(({ under }) => wordsOf(under) === key.under);
  if (inGroup.length === 1 && namesakes.length >= key.of) return inGroup[0];
  if (namesakes.length === key.of) return namesakes[key.nth];
  return only(inGroup.filter(({ label }) => label === key.label));
}

/** A task that has kept its label may have gained or lost words. Another release may mask its title differently. */
function reworded(entries: Entry[], key: Key): Entry | undefined {
  if (isMasked(key.title)) {
    const copy = only(entries.filter(({ title }) => isCopyOf(key.title, title)));
    if (copy) return copy;
  }
  const before = wordsOf(key.title).split(' ');
  const labelled = entries.filter(({ label }) => label !== undefined && label === key.label);
  return only(
    labelled.filter(({ title }) => {
      const now = wordsOf(title).split(' ');
      return includesAll(now, before) || includesAll(before, now);
    }),
  );
}

function includesAll(words: string[], wanted: string[]): boolean {
  const present = new Set(words);
  return wanted.every((word) => present.has(word));
}

const only = (entries: Entry[]): Entry | undefined => (entries.length === 1 ? entries[0] : undefined);
const byWords = (entries: Entry[]): Map<string, Entry[]> => collect(entries, ({ title }) => [wordsOf(title)]);

/** Without case, punctuation, a leading "Task 3:", or the "(done)" that workers like to add. */
function wordsOf(title: string): string {
  const bare = withoutNumber(redact(title)).replace(/[([](?:done|completed?)[)\]]$/i, '');
  const words = bare.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return words?.join(' ') ?? bare;
}

function parseKey(text: string): Key | undefined {
  const fields = parseFields(text);
  return typeof fields?.title === 'string' ? (fields as unknown as Key) : undefined;
}
