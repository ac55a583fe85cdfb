import { type Entry, isMessage } from './entries.ts';

/** A turn is one message, with what was done after it. */
export const turnsOf = (entries: Entry[]): Entry[][] => splitBefore(entries, isMessage);

export function splitBefore(entries: Entry[], startsGroup: (entry: Entry) => boolean): Entry[][] {
  const groups: Entry[][] = [];
  for (const entry of entries) {
    const group = groups.at(-1);
    if (group && !startsGroup(entry)) group.push(entry);
    else groups.push([entry]);
  }
  return groups;
}

export const entryText = ({ text, error }: Entry): string => (error ? `${text}\n${error}` : text);
