/** Runs npm in an install: with the project's registry, saying how it goes, and never waiting without end. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { execa } from 'execa';
import { findCheckout } from '../files/folders.cjs';
import { isInside } from '../files/paths.ts';
import { readText } from '../files/text-file.ts';
import { plural, tail } from '../text.ts';
import type { Target } from './target.ts';

/** npm itself would wait five minutes for an answer, three times over, for each package. */
const SILENCE_SECONDS = 90;
const PROGRESS_MS = 10_000;

const FLAGS = [
  '--global=false',
  '--ignore-scripts',
  '--no-audit',
  '--no-fund',
  '--prefer-offline',
  '--omit-lockfile-registry-resolved',
  // The native programs are optional dependencies.
  '--include=optional',
  '--loglevel=http',
];

/** What says where packages come from and how. The rest of a project's .npmrc is about its own packages. */
const FETCH_KEYS =
  /^((@.+:)?registry|\/\/.+|_auth|(https-|no)?proxy|ca|cafile|cert|key|strict-ssl|local-address|maxsockets|fetch-.+|(prefer-)?offline|cache|before|min-release-age.*)$/;

/** Gives the cause if it fails. */
export async function npmInstall(target: Target, silenceSeconds = SILENCE_SECONDS): Promise<string | undefined> {
  console.error(`Installing packages with npm. This ends if no registry answers for ${silenceSeconds} s.`);
  const [program, ...lead] = npmCommand();
  const npm = execa(program, [...lead, 'install', '--prefix', target.dir, ...FLAGS], {
    cwd: target.dir,
    env: target.scope === 'user' ? {} : projectConfig(dirname(target.configDir)),
    reject: false,
    stdin: 'ignore',
  });

  let answers = 0;
  let isSilent = false;
  const silence = setTimeout(() => {
    isSilent = true;
    npm.kill();
  }, silenceSeconds * 1000);
  npm.stderr?.on('data', (chunk: Buffer) => {
    const count = chunk.toString().match(/^npm http (cache|fetch GET [23]\d\d) /gm)?.length ?? 0;
    answers += count;
    if (count) silence.refresh();
  });
  const progress = setInterval(
    () => console.error(`Waiting for npm: ${plural(answers, 'download')} so far.`),
    PROGRESS_MS,
  );
  const { failed, stderr = '', shortMessage = '' } = await npm;
  clearTimeout(silence);
  clearInterval(progress);

  if (isSilent) {
    return `No registry answered for ${silenceSeconds} s. Check the network, and the registry and proxy that \`npm config list\` shows. Then run this again.`;
  }
  return failed ? tail(stderr.replace(/^npm http .*\n?/gm, '') || shortMessage, 1200) : undefined;
}

/**
 * With `--prefix`, npm reads no .npmrc of the project's, so its settings go in the environment. There they outrank the
 * user's file and give way to variables that are already set, as they would in the project.
 */
function projectConfig(root: string): Record<string, string> {
  const alreadySet = Object.keys(process.env).map(plainName);
  const env: Record<string, string> = {};
  for (const folder of [findCheckout(root)?.top ?? root, root]) {
    for (const [key, value] of settingsIn(join(folder, '.npmrc'))) {
      const name = `npm_config_${key}`;
      if (!FETCH_KEYS.test(key) || alreadySet.includes(plainName(name))) continue;
      if (key === 'cache' && (/^~|\$\{/.test(value) || !isInside(folder, resolve(folder, value)))) continue;
      const isRelativePath = /(^cache|file)$/.test(key) && !/^[~$]/.test(value);
      env[name] = isRelativePath ? resolve(folder, value) : value;
    }
  }
  return env;
}

const plainName = (name: string): string => name.toLowerCase().replaceAll('-', '_');

/** npm fills in `${NAME}` itself. In a variable, it takes an empty line to separate the items of a list. */
function settingsIn(file: string): Map<string, string> {
  const settings = new Map<string, string>();
  for (const line of readText(file)?.split(/\r?\n/) ?? []) {
    const [, key, isList, written = 'true'] = /^\s*([^\s;#=[]+)(\[\])?\s*(?:=\s*(.*?))?\s*$/.exec(line) ?? [];
    if (!key) continue;
    const value = /^(["'])(.*)\1$/.exec(written)?.[2]?.replaceAll('\\n', '\n') ?? written.replace(/\s*[;#].*/, '');
    const earlier = isList && settings.get(key);
    settings.set(key, earlier ? `${earlier}\n\n${value}` : value);
  }
  return settings;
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
