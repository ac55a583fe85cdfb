/** The files that an install gets from the package, and which of them the user has edited since. */
import { readText } from '../../../lib/files/text-file.ts';
import { libraryDir } from '../../../lib/project.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { readOwnFile, withLf } from './files.ts';
import { libraryText } from './library.ts';
import { CONFIGS_BESIDE, linterConfigs } from './linters.ts';
import { type Script, scriptFile } from './scripts.ts';
import type { Receipt, Target } from './target.ts';

/** Every slash command that a release has shipped. The others in that folder are the user's, whatever a receipt says. */
export const SLASH_COMMANDS = ['ralph', 'remember'];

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

const commandPath = (name: string): string => `../commands/${name}.md`;

/** A script in `dir` and its slash commands, by path from the install. */
export function scriptFiles({ name, hook }: Script, dir: string): Record<string, string> {
  const commands = Object.entries(hook?.slashCommands ?? {}).map(([command, text]) => [commandPath(command), text]);
  return { [`hooks/${name}.ts`]: withLf(readText(scriptFile(dir, name)) ?? ''), ...Object.fromEntries(commands) };
}

/** Contents by path from the install, with forward slashes. */
export function shippedFiles(target: Target, scripts: Script[]): Map<string, string> {
  const files = new Map(scripts.flatMap((script) => Object.entries(scriptFiles(script, libraryDir))));
  for (const path of STUBS) files.set(path, libraryText(path));
  for (const [path, text] of Object.entries(linterConfigs(target))) files.set(path, text);
  files.set('lib/index.ts', "export * from 'hookline';\n");
  files.set('.gitattributes', GITATTRIBUTES);
  files.set('tsconfig.json', TSCONFIG);
  files.set('.gitignore', target.scope === 'local' ? '*\n' : 'node_modules\n');
  return files;
}

/** A clone can write the receipt, so only a slash command of ours or a plain path inside the install is believed. */
const isRecordable = (path: string): boolean =>
  SLASH_COMMANDS.map(commandPath).includes(path) || path.split('/').every((name) => /^\.?\w[^\\:]*$/.test(name));

/** The hash of each file that an earlier run may have put there. */
export function recordedFiles(target: Target, receipt: Receipt | undefined): Receipt['files'] {
  const recorded = Object.entries(receipt?.files ?? {}).filter(([path]) => isRecordable(path));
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
