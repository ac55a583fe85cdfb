/** Finds the transcripts that `import` reads. A subagent's is read with its session's, and is not listed. */
import { existsSync, realpathSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { isOfSubagent, readSteps, transcriptStores } from '../../../lib/clients/index.ts';
import { allRecords } from '../../../lib/features/registry/index.ts';
import { findCheckout, findStore, isInside } from '../../../lib/files/folders.cjs';
import { jsonlFilesUnder } from '../../../lib/files/records.ts';
import { git } from '../../../lib/git.ts';
import { openProject, type Project } from '../../../lib/project.ts';

const sessionsUnder = (folder: string): string[] => jsonlFilesUnder(folder).filter((file) => !isOfSubagent(file));

export function transcriptsAt(path: string): string[] {
  const files = existsSync(path) && statSync(path).isFile() ? [path] : sessionsUnder(path);
  if (files.length === 0) throw new Error(`There are no transcripts at ${path}`);
  return files;
}

/** The project in each checkout that shares its data, the given one first. */
export async function checkoutsOf(project: Project): Promise<Project[]> {
  const listed = await git(project.root, ['worktree', 'list', '--porcelain']);
  const below = relative(findCheckout(project.root)?.top ?? project.root, project.root);
  const inWorktrees = (listed?.match(/(?<=^worktree ).*/gm) ?? []).map((top) => join(top, below));
  // Git lists its own directory in place of a submodule's checkout, or of one with --separate-git-dir.
  const recorded = allRecords(project).map(({ root }) => root);
  const isOurs = (root: string): boolean => findStore(root).dataRoot === project.dataRoot;
  const roots = new Set([project.root, project.main, ...[...inWorktrees, ...recorded].filter(isOurs)]);
  const missing = inWorktrees.filter((root) => !existsSync(root));
  const others = [...roots, ...missing].slice(1).map((root) => openProject(root));
  return [project, ...others.filter(({ root, dataRoot }) => dataRoot === project.dataRoot || !existsSync(root))];
}

/** Those that the clients keep of sessions in the project, its subfolders and its worktrees, oldest first. */
export async function transcriptsOf(project: Project): Promise<string[]> {
  const given = (await checkoutsOf(project)).map(({ root }) => root);
  const roots = [...new Set([...given, ...given.filter(existsSync).map((root) => realpathSync.native(root))])];
  const stores = transcriptStores();
  const files = stores.flatMap(sessionsUnder).filter((file) => isWithin(roots, firstFolder(file)));
  if (files.length === 0) throw new Error(`There are no transcripts of ${project.main} in ${stores.join(' or ')}`);
  const dated = files.map((file) => ({ file, time: statSync(file).mtimeMs }));
  return dated.sort((a, b) => a.time - b.time).map(({ file }) => file);
}

/** A repository inside the project's folder is a project of its own. */
function isWithin(roots: string[], cwd: string): boolean {
  const repository = (folder: string): string | undefined => findCheckout(folder)?.commonDir;
  return cwd !== '' && roots.some((root) => isInside(root, cwd) && repository(root) === repository(cwd));
}

function firstFolder(file: string): string {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return '';
  for (const { cwd } of readSteps(file)) if (cwd) return cwd;
  return '';
}
