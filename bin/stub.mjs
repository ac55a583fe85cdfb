#!/usr/bin/env node
/** In an install, this is bin/hookline.mjs. It starts the command in node_modules/hookline. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';

try {
  const { findLibrary } = createRequire(import.meta.url)('../lib/launch.cjs');
  await import(pathToFileURL(join(findLibrary(), 'bin', 'hookline.mjs')).href);
} catch (error) {
  console.error(`hookline: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 1;
}
