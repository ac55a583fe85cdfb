#!/usr/bin/env node
/** Starts the `hookline` command. The commands are TypeScript, so tsx is registered first. */
import { fileURLToPath } from 'node:url';

// Piping into `head` closes our output early.
process.stdout.on('error', () => process.exit());

try {
  const { requirePackages } = await import('../lib/runtime/packages.cjs').catch((/** @type {Error} */ error) => {
    throw new Error(`This copy is incomplete. Run update from the package. ${error.message}`);
  });
  requirePackages(fileURLToPath(new URL('..', import.meta.url)));
  const { register } = await import('tsx/esm/api');
  register({ tsconfig: false });
  // Before 20.19, Node cannot `require` a package of ES modules by itself.
  if (!process.features.require_module) (await import('tsx/cjs/api')).register();
  const { program } = await import('./program.ts').catch((/** @type {Error} */ error) => {
    throw new Error(`${error.message}\nMend that file, or delete it and run update from the package.`);
  });
  await program.parseAsync();
} catch (error) {
  console.error(`hookline: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 1;
}
