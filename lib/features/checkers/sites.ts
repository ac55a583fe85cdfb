/** Follows a file into the checkout that it lies in, which may be a worktree that the session entered on its way. */
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { findCheckout, inMainCheckout, isInside } from '../../files/folders.cjs';
import type { Site } from './checker.ts';

/** Nothing for a file that is no part of the project's code. */
export function siteOf(projectRoot: string, file: string): Site | undefined {
  const root = rootBeside(projectRoot, file);
  return isCodeOf(root, file) ? { root, main: inMainCheckout(root) } : undefined;
}

/** `.claude` holds the hooks, and the worktrees of other agents. */
export const isCodeOf = (root: string, file: string): boolean =>
  isInside(root, file) && !isInside(join(root, '.claude'), file);

/** The same path in the main checkout. */
export const inMain = ({ root, main }: Site, path: string): string => join(main, relative(root, path));

/** The project's root in the file's checkout, if that is of the same repository. */
function rootBeside(projectRoot: string, file: string): string {
  const ours = findCheckout(projectRoot);
  const theirs = findCheckout(dirname(file));
  if (!ours || !theirs || ours.top === theirs.top || !existsSync(theirs.commonDir)) return projectRoot;
  const isSameRepository = realpathSync.native(ours.commonDir) === realpathSync.native(theirs.commonDir);
  return isSameRepository ? join(theirs.top, relative(ours.top, projectRoot)) : projectRoot;
}
