/** Sees to it that a commit holds the whole install, whatever the project or the user ignores. */
import { existsSync, realpathSync } from 'node:fs';
import { basename, posix } from 'node:path';
import { CONFIG_FOLDER } from '../../../lib/clients/claude-code/paths.cjs';
import { worktreeBases } from '../../../lib/clients/claude-code/settings.ts';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { isOwn } from '../../../lib/files/own.cjs';
import { editText, readText } from '../../../lib/files/text-file.ts';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { GIT_TIMEOUT_MS, git, runGit } from '../../../lib/git.ts';
import { LOCAL_OPTIONS_FILE } from '../../../lib/runtime/options.ts';
import { withBlock } from './block.ts';
import { deleteAndTidy, ownFile } from './files.ts';
import { readReceipt, type Target } from './target.ts';

const HEADING = '# hookline: a clone needs these';

/** A rule that names one of these was written for it, so it is obeyed. */
const OPTIONAL_FILES = ['hookline.json', 'hookline-learnings/*.json'];

/** Paths from `.claude` of all that a clone needs, given the receipt's paths. */
export function pathsToCommit({ settingsFile }: Target, files: string[]): string[] {
  const inInstall = [...files, 'installed.json', 'package.json', 'package-lock.json'];
  return [basename(settingsFile), ...inInstall.map((path) => posix.join('hookline', path))];
}

/** The rule that ignores each of `paths`, which start in `folder`. A tracked file is not ignored. */
export async function ignoredPaths(folder: string, paths: string[], ...flags: string[]): Promise<Map<string, string>> {
  if (!existsSync(folder) || !findCheckout(realpathSync(folder))) return new Map();
  const args = ['check-ignore', '--verbose', '-z', '--stdin', ...flags];
  const { stdout } = await runGit(realpathSync(folder), args, { input: paths.join('\0'), timeoutMs: GIT_TIMEOUT_MS });
  // Each match is a file, a line number, a rule and a path.
  const matches = [...String(stdout).matchAll(/[^\0]*\0\d+\0([^\0]*)\0([^\0]*)\0/g)];
  return new Map(matches.flatMap(([, rule = '', path = '']) => (rule.startsWith('!') ? [] : [[path, rule]])));
}

/** What it means that the project keeps `.claude` or its settings out of git, or nothing if it does not. */
export async function whyUnshared({ root, configDir, settingsFile }: Target): Promise<string | undefined> {
  const settings = basename(settingsFile);
  const [folderRule] = (await ignoredPaths(root, [CONFIG_FOLDER], '--no-index')).values();
  const [settingsRule = ''] = (await ignoredPaths(configDir, [settings])).values();
  const rule = folderRule ?? settingsRule;
  // A rule such as `*.json` catches the settings by accident, and one such as `.*` is there for other files too.
  const isMeant = /\.claude|settings/.test(rule);
  if (!folderRule && !isMeant) return undefined;
  const fact = `git ignores ${folderRule ? CONFIG_FOLDER : `${CONFIG_FOLDER}/${settings}`} (by the rule "${rule}")`;
  if (folderRule && trackedPaths(configDir, [settings])?.length) {
    return `${fact} but tracks its ${settings}, so a commit would wire hooks that teammates do not have. Change that rule to ${CONFIG_FOLDER}/* and run init again, or use init --local.`;
  }
  const cure = isMeant ? 'drop that rule' : `add the line !${CONFIG_FOLDER} to .gitignore, after that rule,`;
  return `${fact}, so the hooks run in this checkout only: teammates, clones and worktrees will not get them. To share them, ${cure} and run init again.`;
}

/** What to do so that a worktree of the client's has the hooks, or nothing if it would have them. */
export async function worktreeAdvice(target: Target): Promise<string | undefined> {
  const { root, scope, settingsFile } = target;
  if (scope !== 'project' || !findCheckout(root)) return undefined;
  const refs = (await git(root, ['for-each-ref', '--format=%(refname)', 'refs/remotes/origin']))?.split('\n');
  const base = worktreeBases(root).find((ref) => refs?.includes(ref)) ?? 'HEAD';
  const settings = await git(root, ['cat-file', 'blob', `${base}:./${CONFIG_FOLDER}/${basename(settingsFile)}`]);
  if (settings?.includes('launch.cjs')) return undefined;
  const push = base === 'HEAD' ? '' : ", and push to origin's default branch";
  const paths = [`${CONFIG_FOLDER}/`, ...Object.keys(readReceipt(target)?.lines ?? {})].join(' and ');
  return `Commit ${paths}${push}. Until then, a new worktree has no hooks.`;
}

/**
 * Lists in `.claude/.gitignore` those of our files that git would ignore, so that the user's own stay ignored. Lines
 * are only ever added, as a teammate's global rules may need those that ours do not. True if any was. It also
 * lists the personal options, which no teammate may commit.
 */
export async function unignore(target: Target, files: string[]): Promise<boolean> {
  const paths = [...pathsToCommit(target, [...files, 'hookline-*.tgz']), ...OPTIONAL_FILES];
  const folders = paths.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1)));
  // While a folder is ignored, git gives its rule for every file in it.
  const added = [await addExceptions(target, folders.sort()), await addExceptions(target, paths)];
  addLines(target, [`/${LOCAL_OPTIONS_FILE}`]);
  await addExceptions(target, ['.gitignore']);
  return added.includes(true);
}

async function addExceptions(target: Target, paths: string[]): Promise<boolean> {
  // Git refuses the whole question if one path goes through a link, and reads no .gitignore that is one.
  const isPlain = (path: string): boolean => isOwn(ownFile(target, `../${path}`));
  const lines: string[] = [];
  for (const [path, rule] of await ignoredPaths(target.configDir, paths.filter(isPlain), '--no-index')) {
    if (/hookline(\.json|-learnings)/.test(rule)) continue;
    lines.push(`!/${path}`);
    // The user's own commands stay ignored.
    if (path === 'commands/') lines.push('/commands/*');
  }
  return addLines(target, lines);
}

function addLines(target: Target, lines: string[]): boolean {
  const file = ownFile(target, '../.gitignore');
  if (lines.length === 0 || !isOwn(file)) return false;
  return editText(file, (text) => withBlock(text, HEADING, (before) => [...new Set([...before, ...lines])]));
}

export function takeExceptionsBack(target: Target): void {
  const file = ownFile(target, '../.gitignore');
  const isChanged = isOwn(file) && editText(file, (text) => withBlock(text, HEADING, () => []));
  if (isChanged && readText(file) === '') deleteAndTidy(target, file);
}
