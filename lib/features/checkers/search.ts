/** What the search for a file's checkers starts from, what it gives, and how it finds a program that may be run. */
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { findCheckout, inMainCheckout, isInside } from '../../files/folders.cjs';
import { isUserWide } from '../../runtime/user-wide.ts';
import type { Session } from '../../session.ts';
import type { Site, Target } from './checker.ts';
import { binsAbove, binsOnPath, cameWithClone, copiesIn } from './programs.ts';

export type Checker = Target['checker'];

export interface Search {
  site: Site;
  file: string;
  /** The checkers that may execute the project's code. */
  trust: string[];
  /** The programs that were passed over so far because they came with the clone. */
  refused: string[];
  /** Where the answers of tools are remembered. */
  session?: Session;
}

export interface Choice {
  /** The one that checks types comes first. */
  jobs: Target[];
  /** Why the file is not checked, or not for its types. */
  gap?: string;
}

/** The checkout that a file lies in, which may be a worktree. Nothing for a file that is no part of the project's code. */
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

export const NOTHING: Choice = { jobs: [] };

export const notInstalled = (checker: Checker): string => `${checker} is not installed.`;

export function untrusted(checker: Checker): string {
  const option = `{ "post-edit-diagnostics": { "trust": ["${checker}"] } }`;
  return `${checker} would run this project's code. To allow that, put ${option} in hookline.json.`;
}

/** The first copy that may be run: in the `preferred` folders, this checkout, the main one, and then on PATH. */
export function findProgram(name: string, cwd: string, search: Search, preferred: string[] = []): string | undefined {
  const { site } = search;
  const folders = [...preferred, ...binsAbove(cwd, site.root), ...binsAbove(inMain(site, cwd)), ...binsOnPath()];
  return copiesIn([...new Set(folders)], name).find((program) => admit(program, search));
}

/** Whether a program may be run. One that may not is noted as refused. */
export function admit(program: string, { site, refused }: Search): boolean {
  const isRefused = isUserWide() && [...new Set([site.root, site.main])].some((root) => cameWithClone(root, program));
  if (isRefused) refused.push(program);
  return !isRefused;
}

export function only(checker: Checker, cwd: string, search: Search, more: Partial<Target> = {}): Choice {
  const program = findProgram(checker, cwd, search);
  return program ? { jobs: [{ checker, cwd, program, ...more }] } : { jobs: [], gap: notInstalled(checker) };
}
