/** Source files and toolchains for the tests of the context savers. */

import { mkdirSync, symlinkSync } from 'node:fs';
import { resolve } from 'node:path';
import { binsAbove, binsOnPath, copiesIn } from '../../lib/features/checkers/programs.ts';
import { REPO } from './project.ts';

/** A TypeScript file of 20-line functions named step0, step1 and so on. */
export function longSource(lines) {
  const body = Array.from(
    { length: 16 },
    (_, n) => `  total += Math.max(input, ${n}) * ${n}; // a line of work\n`,
  ).join('');
  return Array.from(
    { length: lines / 20 },
    (_, n) => `export function step${n}(input: number): number {\n  let total = 0;\n${body}  return total;\n}\n`,
  ).join('');
}

export const TSCONFIG = { compilerOptions: { strict: true, types: [], lib: ['es5'], skipLibCheck: true } };

/** Makes one of the checkout's programs the project's own. */
export function linkProgram(project, name, path) {
  mkdirSync(project.at('node_modules/.bin'), { recursive: true });
  project.write('node_modules/.gitignore', '*');
  symlinkSync(resolve(REPO, 'node_modules', path), project.at('node_modules/.bin', name));
}

/** Every copy of a program: those in the packages above `from`, then those on PATH. */
export const copiesOf = (name, from) => copiesIn([...binsAbove(from), ...binsOnPath()], name);
