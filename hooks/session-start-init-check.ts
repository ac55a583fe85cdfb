#!/usr/bin/env -S npx tsx
/** Gives the model a compact map of the project, from a knowledge tree that is rebuilt only when it is stale. */
import { dirname } from 'node:path';
import { context, defineHook, oneLine, plural, someOf, userConfigDir } from 'hookline';
import { currentTree, type Folder, type Tree } from 'hookline/tree';
import * as z from 'zod/mini';

/** How many items a line lists, and how many folders get a line of their own. */
const MAX = { stack: 14, commands: 12, entryPoints: 8, folders: 16, explained: 10 };

export default defineHook(import.meta, {
  options: {
    /** A project with fewer files and no manifest needs no map. */
    minFiles: z._default(z.number(), 5),
  },
  needs: ['tree-invalidate'],
  timeoutSeconds: 20,

  async SessionStart({ source }, { project, options }) {
    // A resumed session has its map already, and a home folder is no project.
    if (source === 'resume' || source === 'fork' || project.root === dirname(userConfigDir())) return;
    const tree = await currentTree(project);
    if (tree.files >= options.minFiles || tree.manifests.length > 0) return context(renderTree(tree));
  },
});

/** A folder gets a line of its own only for what its name does not tell. */
export function renderTree({ files, stack, commands, workspaces, entry_points, folders }: Tree): string {
  const labelOf = ({ path, files }: Folder): string => `${oneLine(path)}/ (${files})`;
  const explained = [...workspaces, ...folders].filter(({ purpose }) => purpose).slice(0, MAX.explained);
  const labelsOf = (some: Folder[]): string[] => some.filter((folder) => !explained.includes(folder)).map(labelOf);
  const lineOf = (title: string, items: string[], max: number): string[] =>
    items.length ? [`${title}: ${someOf(items, max)}`] : [];
  const quoted = commands.map((command) => `\`${command}\``);
  return [
    `Project map (${plural(files, 'file')})`,
    ...lineOf('Stack', stack, MAX.stack),
    ...lineOf('Commands', quoted, MAX.commands),
    ...lineOf('Entry points', entry_points, MAX.entryPoints),
    ...lineOf('Workspaces', labelsOf(workspaces), MAX.folders),
    ...lineOf('Folders', labelsOf(folders), MAX.folders),
    ...explained.map((folder) => `${labelOf(folder)}: ${folder.purpose}`),
  ].join('\n');
}
