#!/usr/bin/env node
/** Starts the `hookline` command. The commands are TypeScript, so tsx is registered first. */
import { fileURLToPath } from 'node:url';
import { requirePackages } from '../lib/runtime/packages.cjs';

try {
  requirePackages(fileURLToPath(new URL('..', import.meta.url)));
} catch (error) {
  console.error(`hookline: ${/** @type {Error} */ (error).message}`);
  process.exit(1);
}
const { register } = await import('tsx/esm/api');
register({ tsconfig: false });
const { program } = await import('./program.ts');

// Piping into `head` closes our output early.
process.stdout.on('error', () => process.exit());
await program.parseAsync().catch((/** @type {Error} */ error) => {
  console.error(`hookline: ${error.message}`);
  process.exitCode = 1;
});
