#!/usr/bin/env node
/** Starts the `hookline` command. Like a hook, a subcommand runs from a cached bundle that holds only what it needs. */
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
/** @type {() => typeof import('../lib/launch.cjs')} */
const launcher = () => require('../lib/launch.cjs');

// Piping into `head` closes our output early.
process.stdout.on('error', () => process.exit());

try {
  await run();
} catch (error) {
  const { place, message } = /** @type {{ place?: string, message: string }} */ (error);
  console.error(`hookline: ${place ? `${place}: ` : ''}${message}`);
  process.exitCode = 1;
}

async function run() {
  const [word = '', ...args] = process.argv.slice(2);
  // The client runs this after every message, so it does without the argument parser.
  if (word === 'status' && args.join() === '--line') {
    const [{ printStatusLine }] = await load(['support/status/line.ts']);
    return printStatusLine();
  }
  const names = Object.values(require(launcher().inLibrary('bin/commands.json'))).flat();
  if (names.includes(word)) {
    const [{ start }, { default: command }] = await load(['support/cli/start.ts', `${word}.ts`]);
    await start(command.name(`hookline ${word}`), args);
  } else {
    const files = ['support/cli/start', 'program', ...names].map((name) => `${name}.ts`);
    const [{ start }, { programOf }, ...commands] = await load(files);
    await start(programOf(commands.map((each) => each.default)), process.argv.slice(2));
  }
}

/** @type {(names: string[]) => Promise<any[]>} */
async function load(names) {
  const { inLibrary, loadersOf } = launcher();
  const loaders = await loadersOf(names.map((name) => inLibrary(`bin/${name}`)));
  return Promise.all(loaders.map((each) => each()));
}
