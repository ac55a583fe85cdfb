/** Keys find a task again in a list that has been edited. Its words count for more than its number, which can move. */
import { isCopyOf, isMasked, redact } from '../../../redact.ts';
import { parseFields } from '../../../values.ts';
import { collect } from './collect.ts';
import type { Entry, Reading } from './entry.ts';
import { labelled } from './labels.ts';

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
      const [title = '', label, maskedTag] = [entry.title, entry.label, tag].map((text) => text && redact(text));
      const key: Key = { title, label, under: wordsOf(entry.under), nth, of: namesakes.length, tag: maskedTag };
      keys.set(entry, JSON.stringify(key));
    }
  }
  return keys;
}

/** Undefined for a key that Hookline 0.1 stored, which is plain text. */
export const parseKey = (text: string): Key | undefined => parseFields(text) as Key | undefined;

export function entryFinder({ entries, tag }: Reading): (key: string) => Entry | undefined {
  const index = byWords(entries);
  return (text) => {
    const key = parseKey(text);
    if (!key) return withPlainKey(entries, text);
    if (key.tag && tag && !isCopyOf(key.tag, tag)) return undefined;
    const namesakes = index.get(wordsOf(key.title));
    return namesakes ? among(namesakes, key) : reworded(entries, key);
  };
}

/** A JSON task's id, or `<label or title> #<n>` for the nth box of that name. */
function withPlainKey(entries: Entry[], key: string): Entry | undefined {
  const [, name, nth] = /^(?:\\?\* )?(.*) #(\d+)$/.exec(key) ?? [];
  if (!name) return entries.find(({ id }) => id === key);
  const isNamed = ({ label = '', title }: Entry): boolean =>
    [label, title, `${label} ${title}`, `${label}: ${title}`].some((text) => isCopyOf(name, text));
  return entries.filter(isNamed)[Number(nth) - 1];
}

/** Picks among tasks with the key's words. Where that would be a guess it picks none: no tick beats a wrong one. */
function among(namesakes: Entry[], key: Key): Entry | undefined {
  const inGroup = namesakes.filter(({ under }) => wordsOf(under) === key.under);
  if (inGroup.length === 1 && namesakes.length >= key.of) return inGroup[0];
  return namesakes.length === key.of ? namesakes[key.nth] : only(inGroup.filter(({ label }) => label === key.label));
}

/** A task that has kept its label may have gained or lost words. Another release may mask its title differently. */
function reworded(entries: Entry[], key: Key): Entry | undefined {
  const copy = isMasked(key.title) ? only(entries.filter(({ title }) => isCopyOf(key.title, title))) : undefined;
  const before = wordsOf(key.title).split(' ');
  const keepsWords = ({ title }: Entry): boolean => {
    const now = wordsOf(title).split(' ');
    return before.every((word) => now.includes(word)) || now.every((word) => before.includes(word));
  };
  return copy ?? only(entries.filter((entry) => entry.label && entry.label === key.label && keepsWords(entry)));
}

const only = (entries: Entry[]): Entry | undefined => (entries.length === 1 ? entries[0] : undefined);
const byWords = (entries: Entry[]): Map<string, Entry[]> => collect(entries, ({ title }) => [wordsOf(title)]);

/** Without case, punctuation, a leading "Task 3:", or the "(done)" that workers like to add. */
function wordsOf(text: string): string {
  const masked = redact(text);
  const { noun, title } = labelled(masked);
  const bare = (noun ? title : masked).replace(/[([](?:done|completed?)[)\]]$/i, '');
  const words = bare.toLowerCase().match(/[\p{L}\p{N}]+/gu);
  return words?.join(' ') ?? bare;
}
