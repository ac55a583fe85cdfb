/** The files that an install gets from the package, and which of them the user has edited since. */
import { posix, resolve } from 'node:path';
import { isInside, libraryDir } from '../../../lib/project.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { readOwnFile } from './files.ts';
import { libraryText } from './library.ts';
import { CONFIGS_BESIDE, linterConfigs } from './linters.ts';
import { loadScript, shippedNames } from './scripts.ts';
import type { Receipt, Target } from './target.ts';

/** Every slash command that a release has shipped. The others in that folder are the user's, whatever a receipt says. */
export const SLASH_COMMANDS = ['ralph', 'remember'];

/** It names only our own files, so that a file which the user adds and ignores stays ignored. */
function gitignoreFor(paths: string[]): string {
  const hooks = shippedNames().map((name) => `hooks/${name}.ts`);
  const ours = [
    ...paths,
    ...hooks,
    '.gitignore',
    'hookline-*.tgz',
    'installed.json',
    'package.json',
    'package-lock.json',
  ];
  const rules = ours.flatMap((path) => {
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    return [...folders, path];
  });
  const lines = [...new Set(rules)].filter((rule) => !rule.startsWith('../')).map((rule) => `!/${rule}`);
  return `# A clone needs all of these, whatever the project ignores.\n${lines.sort().join('\n')}\nnode_modules\n`;
}

const GITATTRIBUTES = `# A review collapses all but the hooks, which are yours to edit.
* linguist-vendored linguist-generated
/hooks/** -linguist-generated
/package.json -linguist-generated
/*.tgz binary
`;

/** Without one of its own, an editor would check the scripts by the project's rules. */
const TSCONFIG = `{
  "compilerOptions": {
    "strict": true,
    "noEmit": true,
    "target": "es2022",
    "lib": ["es2023"],
    "module": "nodenext",
    "types": ["node"],
    "allowJs": true,
    "maxNodeModuleJsDepth": 9,
    "allowImportingTsExtensions": true,
    "skipLibCheck": true
  },
  "include": ["hooks"]
}
`;

/** Copies of the files that start the library in node_modules, or say how to install it. */
const STUBS = [
  'bin/hookline.mjs',
  'lib/launch.cjs',
  'lib/clients/claude-code/paths.cjs',
  'lib/files/folders.cjs',
  'lib/runtime/installed.cjs',
];

export const isStub = (path: string): boolean => STUBS.includes(path) || path === 'lib/index.ts';

export const commandPath = (name: string): string => `../commands/${name}.md`;

/** Contents by path from the install, with forward slashes. */
export async function shippedFiles(scripts: string[], target: Target): Promise<Map<string, string>> {
  const files = new Map(scripts.map((name) => [`hooks/${name}.ts`, libraryText(`hooks/${name}.ts`)]));
  for (const path of STUBS) files.set(path, libraryText(path));
  files.set('lib/index.ts', "export * from 'hookline';\n");
  files.set('.gitattributes', GITATTRIBUTES);
  files.set('tsconfig.json', TSCONFIG);
  for (const [path, text] of linterConfigs(target)) files.set(path, text);
  for (const name of scripts) {
    const { slashCommands = {} } = await loadScript(libraryDir, name);
    for (const [command, text] of Object.entries(slashCommands)) files.set(commandPath(command), text);
  }
  files.set('.gitignore', target.scope === 'local' ? '*\n' : gitignoreFor([...files.keys()]));
  return files;
}

/** A record can name any path, so few are believed. */
function isRecordable(target: Target, path: string): boolean {
  const isCommand = SLASH_COMMANDS.map(commandPath).includes(path);
  const isInInstall = isInside(target.dir, resolve(target.dir, path)) && posix.normalize(path) === path;
  return isCommand || (isInInstall && !/^(\.\.?(\/|$)|\/)/.test(path));
}

/** The hash of each file that an earlier run may have put there. */
export function recordedFiles(target: Target, receipt: Receipt | undefined): Receipt['files'] {
  const recorded = Object.entries(receipt?.files ?? {}).filter(([path]) => isRecordable(target, path));
  // These are known by their text: a teammate's receipt that replaced ours does not list them.
  const beside = Object.entries(CONFIGS_BESIDE)
    .map(([path, text]): [string, string] => [path, hashOf(text)])
    .filter(([path, hash]) => hashOnDisk(target, path) === hash);
  return Object.fromEntries([...recorded, ...beside]);
}

/** Nothing for a missing file, or for one that a link leads to. */
export function hashOnDisk(target: Target, path: string): string | undefined {
  const bytes = readOwnFile(target, path);
  return bytes && hashOf(bytes.toString());
}
