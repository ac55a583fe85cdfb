/** What the command line of a well-known test runner says about the tests that it leaves out. */
import { posix } from 'node:path';
import type { SimpleCommand } from '../../shell.ts';
import { type Tool, toolOf } from '../../toolchains/index.ts';
import { covers } from './arguments.ts';
import type { Test } from './find-tests.ts';
import { frameworkOf } from './frameworks.ts';

/** False for a program that is no known test runner. */
export function leavesOut(command: SimpleCommand, test: Test): boolean {
  const { args } = command;
  const runner = toolOf(command);
  if (runner?.kind !== 'test') return false;
  if (runner.toolchain.language && runner.toolchain !== frameworkOf(test.path)?.toolchain) return true;
  const filters = valuesOf(args, runner.nameFlags ?? []);
  if (filters.length > 0 && !filters.some((filter) => selects(filter, test))) return true;
  // `file::name` is one test, or one suite.
  const picked = args.filter((arg) => /^[^-].*::/.test(arg) && runner.toolchain.language === 'python');
  const others = args.filter((arg) => !picked.includes(arg));
  if (picked.some((arg) => names(arg, test))) return false;
  if (picked.length > 0 && !others.some((arg) => isAt(arg, test.path))) return true;
  return runner.folders !== undefined && isOutsideFolders(others, runner.folders, test.path);
}

function valuesOf(args: string[], flags: string[]): string[] {
  return args.flatMap((arg, index) => {
    const flag = flags.find((each) => arg === each || arg.startsWith(`${each}=`));
    if (!flag) return [];
    return arg === flag ? (args[index + 1] ?? []) : arg.slice(flag.length + 1);
  });
}

/** Filters are patterns or expressions. A test counts as selected if it has all the words of one alternative. */
function selects(filter: string, { path, suite, name }: Test): boolean {
  const fullName = `${posix.basename(path)} ${suite} ${name}`.toLowerCase();
  const has = (word: string): boolean => fullName.includes(word);
  return filter
    .toLowerCase()
    .split(/\|| or /)
    .some((alternative) => {
      const [wanted = '', ...unwanted] = alternative.split(/\bnot /);
      const wordsOf = (text: string): string[] => text.replace(/\band\b/g, '').match(/[\p{L}\p{N}_]+/gu) ?? [];
      return wordsOf(wanted).every(has) && !unwanted.flatMap(wordsOf).some(has);
    });
}

function names(target: string, { path, suite, name }: Test): boolean {
  const [file = '', ...parts] = target.split('::');
  return isAt(file, path) && parts.every((part) => part === name || suite.includes(part));
}

function isOutsideFolders(args: string[], kind: Tool['folders'], path: string): boolean {
  // What follows a long flag may be its value.
  const targets = args.filter((arg, index) => /^[^-].*\/|^\.$/.test(arg) && !/^--[^=]+$/.test(args[index - 1] ?? ''));
  if (targets.length === 0) return false;
  if (kind === 'trees') return !targets.some((target) => isAt(target, path));
  if (kind === 'patterns') return !targets.some((target) => isAt(target, path) || path.includes(target));
  const isInPackage = (target: string): boolean =>
    target.endsWith('...') ? isAt(target, path) : endingsOf(path).includes(posix.join(target, posix.basename(path)));
  return !targets.some(isInPackage);
}

/** A target is relative to the folder in which its command runs, which is not known. */
export const isAt = (target: string, path: string): boolean => endingsOf(path).some((ending) => covers(target, ending));

const endingsOf = (path: string): string[] => path.split('/').map((_, index, parts) => parts.slice(index).join('/'));
