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

async function walk(root: string): Promise<string[]> {
  const { default: ignore } = await import('ignore');
  const files: string[] = [];
  const visit = (folder: string, inherited: { base: string; rules: Ignore }[]): void => {
    const entries = entriesOf(join(root, folder));
    const own =
      entries.some((entry) => entry.name === '.gitignore' && entry.isFile()) &&
      readText(join(root, folder, '.gitignore'));
    const layers = own
      ? [{ base: folder, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(own) }, ...inherited]
      : inherited;
    for (const entry of entries) {
      const path = folder + entry.name + (entry.isDirectory() ? '/' : '');
      const verdict = layers
        .map(({ base, rules }) => rules.test(path.slice(base.length)))
        .find((it) => it.ignored || it.unignored);
      if (verdict?.ignored || files.length >= MAX_WALKED || FOREIGN.test(entry.name)) continue;
      if (entry.isDirectory()) visit(path, layers);
      else files.push(path);
    }
  };
  visit('', []);
  return files;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
