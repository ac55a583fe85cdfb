/** The files of a project that git would not ignore, with or without git. */
import { type Dirent, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Ignore } from 'ignore';
import { git } from '../git.ts';
import { readText } from './text-file.ts';

/** Without git there may be no .gitignore either, and these are never the project's own. */
const FOREIGN = /^(\.git|node_modules|__pycache__|\.venv|venv)$/;

/** A walk stops here: a larger folder is no project. */
const MAX_WALKED = 300_000;

/** Paths from `root`, with forward slashes. Tracked files that were deleted are listed too, unless `exactly` is worth its stats. */
export async function projectFiles(root: string, exactly = false): Promise<string[]> {
  const list = async (...flags: string[]) =>
    (await git(root, ['ls-files', '-z', ...flags]))?.split('\0').filter(Boolean) ?? [];
  const [listed, deleted] = await Promise.all([
    list('--cached', '--others', '--exclude-standard'),
    exactly ? list('--deleted') : [],
  ]);
  const gone = new Set(deleted);
  // No files at all can mean that an enclosing repository ignores this folder.
  return listed.length ? listed.filter((path, index) => path !== listed[index - 1] && !gone.has(path)) : walk(root);
}

/** The rules of the .gitignore in the folder `base`. */
interface Layer {
  base: string;
  rules: Ignore;
}

async function walk(root: string): Promise<string[]> {
  const { default: ignore } = await import('ignore');
  const files: string[] = [];
  const visit = (folder: string, inherited: Layer[]): void => {
    const entries = entriesOf(join(root, folder));
    const own = ignoreFileIn(join(root, folder), entries);
    const layers = own
      ? [{ base: folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(own) }, ...inherited]
      : inherited;
    for (const entry of entries) {
      const path = folder + entry.name + (entry.isDirectory() ? '/' : '');
      if (isIgnored(path, layers) || files.length >= MAX_WALKED || FOREIGN.test(entry.name)) continue;
      if (entry.isDirectory()) visit(path, layers);
      else files.push(path);
    }
  };
  visit('', []);
  return files;
}

function ignoreFileIn(folder: string, entries: Dirent[]): string | undefined {
  const hasOne = entries.some((entry) => entry.name === '.gitignore' && entry.isFile());
  return hasOne ? readText(join(folder, '.gitignore')) : undefined;
}

/** The nearest .gitignore with a rule for the path decides. */
function isIgnored(path: string, layers: Layer[]): boolean {
  const verdicts = layers.map(({ base, rules }) => rules.test(path.slice(base.length)));
  return verdicts.find(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
