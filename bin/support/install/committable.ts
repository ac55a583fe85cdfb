/** Sees to it that a commit holds the whole install, whatever the project or the user ignores. */
import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { GIT_TIMEOUT_MS, runGit } from '../../../lib/git.ts';
import { withBlock } from './block.ts';
import { deleteAndTidy } from './files.ts';
import type { Target } from './target.ts';

const HEADING = '# hookline: a clone needs these';

/** A rule that names one of these was written for it, so it is obeyed. */
const OPTIONAL = ['hookline.json', 'hookline-learnings'];

/** Paths from `.claude` of all that a clone needs, given the receipt's paths. */
export function pathsToCommit(files: string[]): string[] {
  const inInstall = [...files, 'installed.json', 'package.json', 'package-lock.json'];
  return ['settings.json', ...inInstall.map((path) => posix.join('hookline', path))];
}

/** The rule that ignores each of `paths`, which start in `folder`. A tracked file is not ignored. */
export async function ignoredPaths(folder: string, paths: string[], ...flags: string[]): Promise<Map<string, string>> {
  const rules = new Map<string, string>();
  if (!existsSync(folder) || !findCheckout(realpathSync(folder))) return rules;
  const args = ['check-ignore', '--verbose', '-z', '--stdin', ...flags];
  const { stdout } = await runGit(realpathSync(folder), args, { input: paths.join('\0'), timeoutMs: GIT_TIMEOUT_MS });
  // Each match is a file, a line number, a rule and a path.
  for (const [, rule = '', path = ''] of String(stdout).matchAll(/[^\0]*\0\d+\0([^\0]*)\0([^\0]*)\0/g)) {
    if (!rule.startsWith('!')) rules.set(path, rule);
  }
  return rules;
}

/** What it means that the project keeps `.claude` or its settings out of git, or nothing if it does not. */
export async function whyUnshared({ configDir }: Target): Promise<string | undefined> {
  const [folderRule] = (await ignoredPaths(join(configDir, '..'), ['.claude'], '--no-index')).values();
  const [settingsRule] = (await ignoredPaths(configDir, ['settings.json'])).values();
  if (folderRule && trackedPaths(configDir, ['settings.json'])?.length) {
    return `git ignores .claude (by the rule "${folderRule}") but tracks its settings.json, so a commit would wire hooks that teammates do not have. Change that rule to .claude/* and run init again, or use init --local.`;
  }
  const rule = folderRule ?? settingsRule;
  // A rule such as `*.json` catches the settings by accident.
  if (!rule || (!folderRule && !/\.claude|settings/.test(rule))) return undefined;
  const what = folderRule ? '.claude' : '.claude/settings.json';
  // A rule such as `.*` is there for other files too.
  const cure = /\.claude|settings/.test(rule)
    ? 'drop that rule'
    : 'add the line !.claude to .gitignore, after that rule,';
  return `git ignores ${what} (by the rule "${rule}"), so the hooks run in this checkout only: teammates, clones and worktrees will not get them. To share them, ${cure} and run init again.`;
}

/**
 * The install's own .gitignore cannot bring back its folder or what lies beside it, so `.claude/.gitignore` does.
 * Lines are only ever added, as a teammate's global rules may need those that ours do not. True if any was.
 */
export async function unignore(target: Target, files: string[]): Promise<boolean> {
  const beside = pathsToCommit(files).filter((path) => !path.startsWith('hookline/'));
  const folders = ['hookline/', 'hookline-learnings/', ...(beside.some(isCommand) ? ['commands/'] : [])];
  const hasFolders = await addExceptions(target, folders);
  const hasFiles = await addExceptions(target, [...beside, 'hookline.json', 'hookline-learnings/*.json']);
  if (!hasFolders && !hasFiles) return false;
  await addExceptions(target, ['.gitignore']);
  return true;
}

const isCommand = (path: string): boolean => path.startsWith('commands/');

async function addExceptions(target: Target, paths: string[]): Promise<boolean> {
  // Git refuses the whole question if one path goes through a link.
  const plain = paths.filter((path) => !isLink(join(target.configDir, path.replace(/\/.*/, ''))));
  const lines: string[] = [];
  for (const [path, rule] of await ignoredPaths(target.configDir, plain, '--no-index')) {
    if (OPTIONAL.some((name) => rule.includes(name))) continue;
    lines.push(`!/${path}`);
    // The user's own commands stay ignored.
    if (path === 'commands/') lines.push('/commands/*');
  }
  const file = join(target.configDir, '.gitignore');
  // Git reads no .gitignore that is a link.
  if (lines.length === 0 || isLink(file)) return false;
  return editText(file, (text) => withBlock(text, HEADING, (before) => [...new Set([...before, ...lines])]));
}

const isLink = (path: string): boolean => Boolean(lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink());

export function takeExceptionsBack(target: Target): void {
  const file = join(target.configDir, '.gitignore');
  if (!lstatSync(file, { throwIfNoEntry: false })?.isFile()) return;
  const isChanged = editText(file, (text) => withBlock(text, HEADING, () => []));
  if (isChanged && readText(file) === '') deleteAndTidy(target, file);
}
