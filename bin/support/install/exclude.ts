/** Hides a local install from git through `.git/info/exclude`, which is never committed. */
import { join, relative, sep } from 'node:path';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { editText } from '../../../lib/files/text-file.ts';
import { withBlock } from './block.ts';
import type { Target } from './target.ts';

/** Makes `files` the excluded files of this install; an empty list removes its block. */
export function excludeFromGit(target: Target, files: string[]): void {
  const checkout = findCheckout(target.root);
  if (!checkout) return;
  const patternOf = (file: string): string =>
    `/${relative(checkout.top, file)
      .replaceAll(sep, '/')
      .replace(/[[\]*?\\]/g, '\\$&')}`;
  const heading = `# hookline ${patternOf(target.dir)}`;
  editText(join(checkout.commonDir, 'info', 'exclude'), (text) => withBlock(text, heading, () => files.map(patternOf)));
}
