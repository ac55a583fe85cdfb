#!/usr/bin/env node
/** Starts the `hookline` command. Like a hook, a subcommand runs from a cached bundle that holds only what it needs. */
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

const require = createRequire(import.meta.url);
/** @type {(name: string) => string} */
const fileOf = (name) => fileURLToPath(new URL(name, import.meta.url));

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
  const names = Object.values(/** @type {Record<string, string[]>} */ (require('./commands.json'))).flat();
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
  const loaders = await require('../lib/launch.cjs').loadersOf(names.map(fileOf));
  return Promise.all(loaders.map((/** @type {() => Promise<unknown>} */ each) => each()));
}
