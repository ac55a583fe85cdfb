/** Tells whether a program's output may quote a denied file. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Gate } from './gate.ts';

/** Many projects deny their installed packages to save tokens, and almost any stack trace names one. */
export const isInPackage = (file: string): boolean => /[\\/](node_modules|site-packages)[\\/]/.test(file);

/** The rule that denies a file that `output` names. `cwd` is where the program ran. */
export function ruleAgainstOutput(denies: Gate, output: string, cwd: string): string | undefined {
  // A parenthesis ends a path, unless it is part of a folder's name such as `app/(shop)/`.
  const words = new Set(output.replaceAll(cwd, '.').split(/[\s"'`:,]+|(?<!\/)\(|\)(?!\/)/));
  return [...words]
    .map((word) => resolve(cwd, word))
    .filter((file) => existsSync(file) && !isInPackage(file))
    .map((file) => denies('Read', file))
    .find(Boolean);
}
