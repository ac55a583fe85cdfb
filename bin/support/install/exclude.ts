/** Hides a local install and personal options from git through `.git/info/exclude`, which is never committed. */
import { join, relative, sep } from 'node:path';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { editText } from '../../../lib/files/text-file.ts';
import { LOCAL_OPTIONS_FILE } from '../../../lib/runtime/options.ts';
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

/** One line covers every project of the repository, and its worktrees. It stays after `remove`, as the file does. */
export function excludeLocalOptions(root: string): void {
  const checkout = findCheckout(root);
  if (!checkout) return;
  const file = join(checkout.commonDir, 'info', 'exclude');
  editText(file, (text) => withBlock(text, '# hookline: personal options', () => [LOCAL_OPTIONS_FILE]));
}
