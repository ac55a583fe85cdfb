/** Runs npm in an install: with the project's registry, saying how it goes, and never waiting without end. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { plural, tail } from '../../../lib/text.ts';
import { npmEnvironment } from './npm-config.ts';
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

/** `what` completes the error "npm could not install …". */
export async function npmInstall(target: Target, what: string, silenceSeconds = SILENCE_SECONDS): Promise<void> {
  console.error(`Installing packages with npm. This ends if no registry answers for ${silenceSeconds} s.`);
  const [program, ...lead] = npmCommand();
  const run = execa({ cwd: target.dir, env: npmEnvironment(target), extendEnv: false, reject: false, stdin: 'ignore' });
  // npm looks for the machine's settings under the prefix, so ours would hide them.
  const { stdout: machineConfig } = await run(program, [...lead, 'config', 'get', 'globalconfig', '--global']);
  const places = ['--prefix', target.dir, ...(machineConfig ? ['--globalconfig', machineConfig] : [])];
  const npm = run(program, [...lead, 'install', ...places, ...FLAGS]);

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

  if (!failed && !isSilent) return;
  const lastFailure = [...stderr.matchAll(/ attempt \d+ failed with (\w+)/g)].at(-1)?.[1];
  const cause = isSilent
    ? `No registry answered for ${silenceSeconds} s${lastFailure ? ` (${lastFailure})` : ''}. Check the network, and the registry and proxy that \`npm config list\` shows. Then run this again.`
    : tail(stderr.replace(/^npm http .*\n?/gm, '') || shortMessage, 1200);
  throw new Error(`npm could not install ${what}.\n${cause}`);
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
