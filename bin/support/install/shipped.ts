/** The files that an install gets from the package, and which of them the user has edited since. */
import { readFileSync } from 'node:fs';
import { extname, join, posix, resolve } from 'node:path';
import { installDir, isInside } from '../../../lib/project.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { ORIGINALS, RELEASES, withLf } from '../update/originals.ts';
import { RETIRED } from '../update/retired.ts';
import { filesIn, readOwnFile } from './files.ts';
import { CONFIGS_BESIDE, linterConfigs } from './linters.ts';
import { loadScript } from './scripts.ts';
import type { Receipt, Target } from './target.ts';

/** Every slash command that a release has shipped. The others in that folder are the user's, whatever a receipt says. */
export const SLASH_COMMANDS = ['ralph', 'remember'];

/** It names only our own files, so that a file which the user adds and ignores stays ignored. */
function gitignoreFor(paths: string[]): string {
  const ours = [...paths, '.gitignore', 'installed.json', ORIGINALS, 'package.json', 'package-lock.json'];
  const rules = ours.flatMap((path) => {
    const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1));
    return [...folders, path.replace(/^(lib|bin)\/.*\.(ts|[cm]js)$/, '$1/**/*.$2')];
  });
  const lines = [...new Set(rules)].filter((rule) => !rule.startsWith('../')).map((rule) => `!/${rule}`);
  return `# A clone needs all of these, whatever the project ignores.\n${lines.sort().join('\n')}\nnode_modules\n`;
}

const GITATTRIBUTES = `# A review collapses all but the hooks, which are yours to edit.
* linguist-vendored linguist-generated
/hooks/** -linguist-generated
/package.json -linguist-generated
/${ORIGINALS} binary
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
    "allowImportingTsExtensions": true,
    "skipLibCheck": true
  },
  "include": ["hooks", "lib"]
}
`;

/** A full disk or a size limit ends a file at a multiple of this. */
const BLOCK_BYTES = 512;

export const commandPath = (name: string): string => `../commands/${name}.md`;

/** Contents by path from the install, with forward slashes. */
export async function shippedFiles(scripts: string[], target: Target, isLight = false): Promise<Map<string, string>> {
  const paths = [
    ...scripts.map((name) => `hooks/${name}.ts`),
    ...filesUnder('lib'),
    ...filesUnder('bin'),
    // An installed copy can install itself elsewhere, and its scripts may need these.
    ...filesUnder(RETIRED),
    'settings.template.json',
  ];
  const copied = paths.filter((path) => path !== 'bin/demo.ts' && !path.startsWith(`${RELEASES}/`));
  const files = new Map(copied.map((path) => [path, withLf(readFileSync(join(installDir, path), 'utf8'))]));
  files.set('.gitattributes', GITATTRIBUTES);
  files.set('tsconfig.json', TSCONFIG);
  for (const [path, text] of linterConfigs(target, isLight)) files.set(path, text);
  for (const name of scripts) {
    const { slashCommands = {} } = await loadScript(installDir, name);
    for (const [command, text] of Object.entries(slashCommands)) files.set(commandPath(command), text);
  }
  files.set('.gitignore', target.scope === 'local' ? '*\n' : gitignoreFor([...files.keys()]));
  return files;
}

const filesUnder = (folder: string): string[] => filesIn(join(installDir, folder)).map((path) => `${folder}/${path}`);

/** A record can name any path, so few are believed. */
export function isRecordable(target: Target, path: string): boolean {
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

/** Whether a file that differs from ours was left by a write that failed, and not by an edit. It takes two signs. */
export async function isCutShort(target: Target, path: string, latest: string): Promise<boolean> {
  const bytes = readOwnFile(target, path);
  // Outside our folder, a file that holds anything may be the user's own.
  if (!bytes || (bytes.length > 0 && path.startsWith('../'))) return false;
  const isStartOfLatest = Buffer.from(latest).subarray(0, bytes.length).equals(bytes);
  const endsAtBlock = bytes.length % BLOCK_BYTES === 0;
  if (isStartOfLatest && endsAtBlock) return true;
  const endsInMidLine = bytes.at(-1) !== 0x0a;
  return (isStartOfLatest || (endsAtBlock && endsInMidLine)) && !(await parses(path, bytes));
}

async function parses(path: string, bytes: Buffer): Promise<boolean> {
  if (!/\.(ts|[cm]js|json)$/.test(path)) return true;
  const { transform } = await import('esbuild');
  try {
    await transform(bytes, { loader: extname(path) === '.json' ? 'json' : 'ts', logLevel: 'silent' });
    return true;
  } catch {
    return false;
  }
}
