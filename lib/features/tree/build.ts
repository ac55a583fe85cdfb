/** Builds the knowledge tree: a compact map of a project, from its file names and manifests. */
import { join, posix } from 'node:path';
import { readText } from '../../files/text-file.ts';
import { projectFiles } from '../../git.ts';
import type { Project } from '../../project.ts';
import { redactDeep } from '../../redact.ts';
import { oneLine } from '../../text.ts';
import { isManifest } from '../../toolchains/index.ts';
import { languageOf } from '../languages/index.ts';
import { mainCommands } from './commands.ts';
import { type Description, describeManifest } from './manifests.ts';

export interface Folder {
  path: string;
  files: number;
  purpose: string;
}

export interface Tree {
  files: number;
  stack: string[];
  commands: string[];
  workspaces: Folder[];
  entry_points: string[];
  folders: Folder[];
  manifests: string[];
}

const DISPLAY: Record<string, string> = { Tsx: 'TypeScript', cpp: 'C++', csharp: 'C#', php: 'PHP' };
const NOT_OURS = /(^|\/)(tests?|fixtures|testdata|examples?|vendor|third[_-]party|node_modules)\//;
const ENTRY =
  /^(?:(?:src|app)\/)?(?:main|index|app|server|cli|manage|lib|Program)\.\w+$|^cmd\/[^/]+\/main\.go$|^(?:src\/)?[^/]+\/__main__\.py$/;

const MAX = { manifests: 100, languages: 4, folders: 16 };

/** Takes a path from the project's root. */
type MayRead = (path: string) => boolean;
type Counts = Map<string, number>;
type Described = Description & { folder: string };

export async function buildTree(project: Project, mayRead: MayRead): Promise<Tree> {
  const { root } = project;
  const files = (await projectFiles(root, true)).filter((path) => !path.startsWith('.'));
  const present = new Set(files);
  const counts = countByFolder(files);
  const manifests = files
    .filter((path) => isManifest(path) && !NOT_OURS.test(path) && depthOf(path) <= 4)
    .sort((a, b) => depthOf(a) - depthOf(b))
    .slice(0, MAX.manifests);
  const described = manifests
    .filter(mayRead)
    .map((path) => ({ folder: posix.dirname(path), ...describeManifest(root, path) }));
  const workspaces = distinct(described.map(({ folder }) => folder)).filter((folder) => folder !== '.');

  const folderAt = (path: string): Folder => {
    const stated = described.find(({ folder, purpose }) => folder === path && purpose)?.purpose;
    const readme = `${path}/README.md`;
    const purpose = stated ?? (present.has(readme) && mayRead(readme) ? introOf(join(root, path)) : '');
    return { path, files: counts.get(path) ?? 0, purpose: oneLine(purpose ?? '', 70) };
  };
  return redactDeep({
    files: files.length,
    stack: distinct([...mainLanguages(files), ...described.flatMap(({ stack }) => stack)]),
    commands: mainCommands(project, workspaces, mayRead),
    workspaces: workspaces.map(folderAt),
    entry_points: entryPoints(files, described),
    folders: mainFolders(counts, files.length, workspaces).map(folderAt),
    manifests,
  });
}

const depthOf = (path: string): number => path.split('/').length;
const distinct = (items: string[]): string[] => [...new Set(items)];
const add = (counts: Counts, key: string, amount = 1): unknown => counts.set(key, (counts.get(key) ?? 0) + amount);
const largestFirst = (counts: Counts): string[] => [...counts].sort((a, b) => b[1] - a[1]).map(([key]) => key);

/** For folders up to three deep. */
function countByFolder(files: string[]): Counts {
  const counts: Counts = new Map();
  for (const path of files) {
    let slash = path.indexOf('/');
    for (let depth = 0; slash > 0 && depth < 3; depth++) {
      add(counts, path.slice(0, slash));
      slash = path.indexOf('/', slash + 1);
    }
  }
  return counts;
}

function mainLanguages(files: string[]): string[] {
  const endings: Counts = new Map();
  for (const path of files) if (!NOT_OURS.test(path)) add(endings, path.slice(path.lastIndexOf('.')));
  const languages: Counts = new Map();
  for (const [ending, count] of endings) {
    const name = languageOf(ending)?.name;
    if (name) add(languages, DISPLAY[name] ?? name.replace(/^./, (letter) => letter.toUpperCase()), count);
  }
  return largestFirst(languages).slice(0, MAX.languages);
}

function entryPoints(files: string[], described: Described[]): string[] {
  const declared = described.filter(({ folder }) => folder === '.').flatMap((each) => each.entryPoints);
  const usual = files.filter((path) => ENTRY.test(path) && languageOf(path));
  return distinct([...declared, ...usual]);
}

/** A folder that holds much of the project is opened one level further. */
function mainFolders(counts: Counts, total: number, workspaces: string[]): string[] {
  const isMain = (path: string): boolean =>
    depthOf(path) === 1 || (counts.get(posix.dirname(path)) ?? 0) > total * (depthOf(path) > 2 ? 0.6 : 0.3);
  return largestFirst(counts)
    .filter((path) => isMain(path) && !workspaces.includes(path))
    .sort((a, b) => depthOf(a) - depthOf(b))
    .slice(0, MAX.folders)
    .sort();
}

/** The README's first line of prose, outside code blocks and front matter, with links as their text. */
function introOf(folder: string): string | undefined {
  try {
    return readText(join(folder, 'README.md'))
      ?.replace(/^(```|~~~|---(?=\r?\n\w+:))[\s\S]*?^\1/gm, '')
      .split('\n')
      .find((line) => /^\p{L}/u.test(line))
      ?.replace(/\[([^\]]*)\]\([^)]*\)/g, '$1');
  } catch {
    return undefined;
  }
}
