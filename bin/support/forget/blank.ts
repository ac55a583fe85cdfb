/** Replaces forgotten words in files that stay. */
import { existsSync, readFileSync } from 'node:fs';
import { withLock } from '../../../lib/files/lock.ts';
import { isOwn, writeOwn } from '../../../lib/files/own.cjs';

const BLANK = '[forgotten]';

export const isBlanked = (record: object): boolean => JSON.stringify(record).includes(BLANK);

/** Gives a function that takes `texts` out of JSON. */
export function blanking(texts: string[]): (json: string) => string {
  // A text as short as "name" could match a key, and break the JSON.
  const needles = texts
    .filter((text) => /\s/.test(text) || text.length > 25)
    .map((text) => JSON.stringify(text).slice(1, -1));
  return (json) => needles.reduce((text, needle) => text.replaceAll(needle, BLANK), json);
}

export function rewriteFile(file: string, change: (text: string) => string): void {
  if (!existsSync(file) || !isOwn(file)) return;
  withLock(file, () => {
    const before = existsSync(file) ? readFileSync(file, 'utf8') : '';
    const after = change(before);
    if (after !== before) writeOwn(file, after);
  });
}
