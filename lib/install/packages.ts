/** The install's own package.json and node_modules, and the bundles that are built from them. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { pastable } from '../files/folders.cjs';
import { putJson } from '../files/json-edit.ts';
import { parseJsonc, readJsonc } from '../files/jsonc.ts';
import { editText } from '../files/text-file.ts';
import { installDir } from '../project.ts';
import { tail } from '../text.ts';
import { asFields, asText } from '../values.ts';
import { readEntries } from './settings.ts';
import type { Target } from './target.ts';

export type Packages = Record<string, string>;

const ownManifest = readJsonc(join(installDir, 'package.json')) ?? {};
const ownReceipt = readJsonc(join(installDir, 'installed.json'));

export const VERSION: string = asText((ownReceipt ?? ownManifest).version);

/** Only `report --html` needs these, so they are not installed in projects. */
export const PLOTTING = ['@observablehq/plot@0.6.19', 'linkedom@0.18.15'];

/** What the copied scripts and commands need. */
export function runtimePackages(): Packages {
  const all = Object.entries(asFields(ownManifest.dependencies) as Packages);
  return Object.fromEntries(all.filter(([name, version]) => !PLOTTING.includes(`${name}@${version}`)));
}

/** Leaves alone any package that the user has added. True if npm had to run. */
export async function installPackages(target: Target, packages: Packages): Promise<boolean> {
  const file = join(target.dir, 'package.json');
  editText(file, (before) => {
    let text = before || `${JSON.stringify({ name: 'hookline-hooks', private: true, type: 'module' }, null, 2)}\n`;
    const listed = asFields(parseJsonc(text, file).dependencies);
    for (const [name, version] of Object.entries(packages)) {
      if (listed[name] !== version) text = putJson(text, ['dependencies', name], version);
    }
    return text;
  });
  const isPresent = (name: string): boolean => {
    const version = readJsonc(join(target.dir, 'node_modules', name, 'package.json'))?.version;
    return Boolean(version) && version === (packages[name] ?? version);
  };
  if (Object.keys(asFields(readJsonc(file)?.dependencies)).every(isPresent)) return false;

  const flags = [
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--prefer-offline',
    '--omit-lockfile-registry-resolved',
  ];
  const [program, ...lead] = npmCommand();
  const result = await execa(program, [...lead, 'install', '--prefix', target.dir, '--global=false', ...flags], {
    cwd: target.dir,
    reject: false,
    stdin: 'ignore',
  });
  if (!result.failed) return true;
  const cause = tail(result.stderr || (result.shortMessage ?? ''), 1200);
  throw new Error(
    `npm could not install the packages in ${pastable(target.dir, process.cwd())}, so no hook was wired.\n${cause}`,
  );
}

/** npm ships with Node, even where it is not on PATH. */
function npmCommand(): [string, ...string[]] {
  const beside = ['node_modules', '../lib/node_modules'].map((path) =>
    join(dirname(process.execPath), path, 'npm/bin/npm-cli.js'),
  );
  const cli = [process.env.npm_execpath ?? '', ...beside].find(
    (path) => path.endsWith('npm-cli.js') && existsSync(path),
  );
  return cli ? [process.execPath, cli] : ['npm'];
}

/** Compiles every event's bundle now, so that no event has to. Gives the cause if that fails. */
export async function buildBundles(target: Target): Promise<string | undefined> {
  const lists = readEntries(target.settingsFile).flatMap(({ names }) => names.join(',') || []);
  const builder = join(target.dir, 'lib', 'runtime', 'bundle.cjs');
  const { failed, stderr } = await execa(process.execPath, [builder, ...lists], { reject: false });
  return failed ? tail(stderr, 1200) : undefined;
}
