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
  const names = Object.values(require(launcher().inLibrary('bin/commands.json'))).flat();
  if (names.includes(word)) {
    const [{ default: command }, { useProjectSecrets }] = await load([`${word}.ts`, 'support/cli/known-secrets.ts']);
    useProjectSecrets();
    await hidingPasswords(command).name(`hookline ${word}`).parseAsync(args, { from: 'user' });
  } else {
    const [{ programOf }, ...commands] = await load(['program', ...names].map((name) => `${name}.ts`));
    await hidingPasswords(programOf(commands.map((each) => each.default))).parseAsync();
  }
}

/**
 * An error about an argument quotes it, and a database's URL may hold a password.
 * @param {import('commander').Command} command
 */
function hidingPasswords(command) {
  for (const subcommand of command.commands) hidingPasswords(subcommand);
  return command.configureOutput({ outputError: (text, write) => write(text.replace(/:\/\/.*@/g, '://…@')) });
}

/** @type {(names: string[]) => Promise<any[]>} */
async function load(names) {
  const { inLibrary, loadersOf } = launcher();
  const loaders = await loadersOf(names.map((name) => inLibrary(`bin/${name}`)));
  return Promise.all(loaders.map((each) => each()));
}
