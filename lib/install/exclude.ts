/** Hides a local install from git through `.git/info/exclude`, which is never committed. */
import { mkdirSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { findCheckout } from '../files/folders.cjs';
import { editText } from '../files/text-file.ts';
import type { Target } from './target.ts';

/** Makes `files` the excluded files of this install; an empty list removes its block. */
export function excludeFromGit(target: Target, files: string[]): void {
  const checkout = findCheckout(dirname(target.configDir));
  if (!checkout) return;
  const patternOf = (file: string): string =>
    `/${relative(checkout.top, file)
      .replaceAll(sep, '/')
      .replace(/[[\]*?\\]/g, '\\$&')}`;
  const [open, close] = [`# hookline ${patternOf(target.dir)}\n`, '# end of hookline\n'];
  const block = files.length ? `${open}${files.map(patternOf).join('\n')}\n${close}` : '';

  const file = join(checkout.commonDir, 'info', 'exclude');
  mkdirSync(dirname(file), { recursive: true });
  editText(file, (text) => {
    const [start, stop] = [text.indexOf(open), text.indexOf(close, text.indexOf(open))];
    if (start >= 0 && stop >= 0) return text.slice(0, start) + block + text.slice(stop + close.length);
    return text + (block && /[^\n]$/.test(text) ? '\n' : '') + block;
  });
}
