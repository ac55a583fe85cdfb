/** Builds the knowledge tree: a compact map of a project, from its file names and manifests. */
import { join, posix } from 'node:path';
import { readText } from '../../files/text-file.ts';
import { projectFiles } from '../../git.ts';
import { redactDeep } from '../../redact.ts';
import { oneLine, plural, someOf } from '../../text.ts';
import { languageOf } from '../languages/index.ts';
import { describeManifest, MANIFEST } from './manifests.ts';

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

const PURPOSES: [RegExp, string][] = [
  [/^(tests?|__tests__|specs?|e2e)$/, 'tests'],
  [/^(docs?|documentation)$/, 'documentation'],
  [/^(src|source|app)$/, 'source'],
  [/^(libs?|pkg|internal|utils?|common|shared)$/, 'shared code'],
  [/^(bin|cmd|cli)$/, 'commands'],
  [/^(scripts?|tools?)$/, 'tooling'],
  [/^(packages|apps|crates|services|modules)$/, 'subprojects'],
  [/^(fixtures|testdata|__mocks__)$/, 'test data'],
  [/^(examples?|samples?|demos?)$/, 'examples'],
  [/^(public|static|assets)$/, 'static files'],
  [/^(vendor|third[_-]party)$/, 'third-party code'],
  [/^(components|views|pages|templates)$/, 'user interface'],
  [/^(api|routes|controllers|handlers)$/, 'request handling'],
  [/^(db|migrations|models|prisma)$/, 'data model'],
  [/^(infra|deploy|terraform|k8s|helm|docker)$/, 'deployment'],
];
const DISPLAY: Record<string, string> = { Tsx: 'TypeScript', cpp: 'C++', csharp: 'C#', php: 'PHP' };
const NOT_OURS = /(^|\/)(tests?|fixtures|testdata|examples?|vendor|third[_-]party|node_modules)\//;
const ENTRY =
  /^(?:(?:src|app)\/)?(?:main|index|app|server|cli|manage|lib|Program)\.\w+$|^cmd\/[^/]+\/main\.go$|^(?:src\/)?[^/]+\/__main__\.py$/;

export async function buildTree(root: string): Promise<Tree> {
  const files = (await projectFiles(root, true)).filter((path) => !path.startsWith('.'));
  const present = new Set(files);
  const counts = new Map<string, number>();
  const endings = new Map<string, number>();
  const add = (map: Map<string, number>, key: string, amount = 1): unknown =>
    map.set(key, (map.get(key) ?? 0) + amount);
  for (const path of files) {
    add(endings, path.slice(path.lastIndexOf('.')));
    for (
      let slash = path.indexOf('/'), depth = 0;
      slash > 0 && depth < 3;
      slash = path.indexOf('/', slash + 1), depth++
    )
      add(counts, path.slice(0, slash));
  }
  const languages = new Map<string, number>();
  for (const [ending, count] of endings) {
    const name = languageOf(ending)?.name;
    if (name) add(languages, DISPLAY[name] ?? name.replace(/^./, (letter) => letter.toUpperCase()), count);
  }

  const depthOf = (path: string): number => path.split('/').length;
  const manifests = files
    .filter((path) => MANIFEST.test(path) && !NOT_OURS.test(path) && depthOf(path) <= 4)
    .sort((a, b) => depthOf(a) - depthOf(b))
    .slice(0, 100);
  const described = manifests.map((path) => {
    const folder = posix.dirname(path);
    // A workspace's lock file lies at the top.
    const exists = (name: string): boolean =>
      present.has(posix.join(folder, name)) || (/lock/.test(name) && present.has(name));
    return { folder, ...describeManifest(root, path, exists) };
  });
  const folderAt = (path: string): Folder => {
    const stated =
      described.find(({ folder, purpose }) => folder === path && purpose)?.purpose ??
      (present.has(`${path}/README.md`) && introOf(join(root, path)));
    const usual = PURPOSES.find(([pattern]) => pattern.test(posix.basename(path)))?.[1];
    return { path, files: counts.get(path) ?? 0, purpose: oneLine(stated || usual || '', 70) };
  };

  const top = described.filter(({ folder }) => folder === '.');
  const commands = top.some((each) => each.commands.length)
    ? top.flatMap((each) => each.commands)
    : described.slice(0, 4).flatMap(({ folder, commands }) => commands.map((command) => `cd ${folder} && ${command}`));
  const workspaces = [...new Set(described.map(({ folder }) => folder))].filter((folder) => folder !== '.');
  // A folder that holds much of the project is opened one level further.
  const isMain = (path: string): boolean =>
    !path.includes('/') || (counts.get(posix.dirname(path)) ?? 0) > files.length * (depthOf(path) > 2 ? 0.6 : 0.3);
  const largest = (map: Map<string, number>): [string, number][] => [...map].sort((a, b) => b[1] - a[1]);

  return redactDeep({
    files: files.length,
    stack: [
      ...new Set([
        ...largest(languages)
          .slice(0, 4)
          .map(([name]) => name),
        ...described.flatMap(({ stack }) => stack),
      ]),
    ].slice(0, 14),
    commands: [...new Set(commands)].slice(0, 12),
    workspaces: workspaces.map(folderAt),
    entry_points: [
      ...new Set([
        ...top.flatMap(({ entryPoints }) => entryPoints),
        ...files.filter((path) => ENTRY.test(path) && languageOf(path)),
      ]),
    ].slice(0, 8),
    folders: largest(counts)
      .map(([path]) => path)
      .filter((path) => isMain(path) && !workspaces.includes(path))
      .sort((a, b) => depthOf(a) - depthOf(b))
      .slice(0, 16)
      .sort()
      .map(folderAt),
    manifests,
  });
}

function introOf(folder: string): string | undefined {
  try {
    return readText(join(folder, 'README.md'))
      ?.split('\n')
      .find((line) => /^\p{L}/u.test(line));
  } catch {
    return undefined;
  }
}

export function renderTree({ files, stack, commands, workspaces, entry_points, folders }: Tree): string {
  const rowOf = ({ path, files, purpose }: Folder): string =>
    `- ${oneLine(path)}/ (${files})${purpose && `: ${purpose}`}`;
  return [
    `Project map (${plural(files, 'file')})`,
    stack.length > 0 && `Stack: ${stack.join(', ')}`,
    commands.length > 0 && `Commands: ${commands.map((command) => `\`${command}\``).join(', ')}`,
    entry_points.length > 0 && `Entry points: ${someOf(entry_points, 8)}`,
    workspaces.length > 0 &&
      `Workspaces:\n${workspaces.slice(0, 10).map(rowOf).join('\n')}${workspaces.length > 10 ? `\n- and ${workspaces.length - 10} more` : ''}`,
    folders.length > 0 && `Main folders:\n${folders.map(rowOf).join('\n')}`,
  ]
    .filter(Boolean)
    .join('\n');
}
