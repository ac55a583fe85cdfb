/** Node, Bun and Deno. */
import { parseJsonc } from '../files/jsonc.ts';
import { hasFile, manifestText, tasksOf } from './manifest.ts';
import type { Toolchain } from './toolchain.ts';

/** What `npm init` writes. */
const NO_TESTS = /no test specified/;

export const javascript: Toolchain = {
  language: 'js',
  manifests: { 'package.json': packageManager },
  launcher: /^(?:npx|bunx|cross-env|c8|nyc|(?:npm|pnpm|yarn) (?:exec|dlx)) /,
  launcherValueFlags: ['-p', '--package', '-r', '--reporter', '--include', '--exclude'],
  interpreter: /^(?:node|tsx|ts-node|bun)$/,
  tools: [
    { commands: [/^(?:tsc|vue-tsc|jest|vitest|eslint) -v$/, 'vitest list'] },
    { kind: 'test', commands: ['jest', 'vitest'] },
    { kind: 'test', commands: ['mocha'] },
    { kind: 'test', commands: [/^(?:node|tsx) (?:\S+ )*--test\b/] },
    { kind: 'test', commands: ['ava', 'bun test', 'deno test', 'react-scripts test'] },
    { kind: 'test', commands: ['playwright test', 'cypress run'], suite: 'e2e' },
    { kind: 'build', commands: ['tsc', 'vue-tsc', 'svelte-check', 'vite build', 'next build'] },
    { kind: 'build', commands: ['deno check', 'deno compile'] },
    { kind: 'lint', commands: ['eslint', 'oxlint', 'stylelint', 'biome check', 'biome lint', 'biome ci', 'deno lint'] },
    { commands: ['prettier', 'biome', 'deno fmt', 'node --check', 'node -c'] },
  ],
  taskRunners: [
    {
      programs: ['npm', 'pnpm', 'yarn', 'bun'],
      files: ['package.json'],
      parse: (text, file) => tasksOf(parseJsonc(text, file).scripts).filter(({ script }) => !NO_TESTS.test(script)),
      command: scriptCommand,
      runsPrograms: true,
    },
    { programs: ['run-s', 'run-p', 'npm-run-all', 'turbo'], files: [], takesManyTasks: true },
    { programs: ['nx', 'lerna'], files: [] },
    {
      programs: ['deno'],
      files: ['deno.json', 'deno.jsonc'],
      parse: (text, file) => tasksOf(parseJsonc(text, file).tasks),
      command: (task) => `deno task ${task}`,
    },
  ],
  summaries: [
    {
      // Jest
      totals: /^ *Tests: +(\d+ \w+, .*total)$/gm,
      failed: /^ *Test Suites: +[1-9]\d* failed/m,
      failedTest: /^ *● (?!Console|Test suite failed|Validation|Deprecation)(.+)/gm,
      assertion: /^ *● (?!Console|Validation|Deprecation).+((?:\n(?! *(?:at |>? *\d+ \|)) .*){1,12})/m,
      noTests: /^No tests found/m,
    },
    {
      // Vitest
      totals: /^ *Tests {2}(\d+ \w+.*) \(\d+\)$/gm,
      failed: /^ *(?:Test Files +[1-9]\d* failed|Errors {2}[1-9]\d* errors?$)/m,
      failedTest: /^ *FAIL +(\S+ > .+)/gm,
      assertion: /^ FAIL {2}.+\n(\w*Error\b.*)/m,
      noTests: /^No test files found/m,
    },
    {
      // node:test, as TAP or with the spec reporter
      totals: /^(?:[#ℹ] pass \d+\n)?[#ℹ] fail \d+(?:\n[#ℹ] (?:cancelled|skipped|todo) \d+)*/gm,
      failedTest: /^ *✖ (.+) \([\d.]+ms\)$/gm,
      assertion: /(?:^ +failureType: .*\n +error: (?:\|-)?|^ *✖ .+ms\)\n)((?:(?!\n +(?:at |code: ))[\s\S]){1,500})/m,
    },
    {
      // Bun
      totals: /^(?: *\d+ (?:pass|skip|todo|filtered out)\n)* *\d+ fail$(?:\n *\d+ errors?$)?/gm,
      failedTest: /^\(fail\) (.+?)(?: \[[\d.]+m?s\])?$/gm,
      // A test may log an error and pass, so the message is the one that a failed test's line follows.
      assertion: /^ +\^\n((?:(?! +at |\(\w+\) ).*\n){1,30})(?: +at .*\n)*\(fail\)/m,
    },
    {
      // Deno
      totals: /^(?:ok|FAILED) \| \d+ passed.*/gm,
    },
    {
      // Mocha
      totals: /^ *\d+ (?:passing \(.*|pending|failing)$/gm,
      failedTest: /^ {2}\d+\) (\S.*(?:\n {7,}\S.*)*):\n {5,6}\w*Error/gm,
      assertion: /^ {2}\d+\) \S.*(?:\n {7,}\S.*)*:\n {5,6}(\w*Error.*)/m,
    },
    {
      // Playwright
      totals: /^ {2}\d+ (?:failed|skipped|passed \(.*)$/gm,
    },
  ],
  notFound: /Missing script|^error: Script not found/m,
};

const LOCKFILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };

function packageManager(folder: string, top: string): string {
  const manifests = manifestText(folder, 'package.json') + manifestText(top, 'package.json');
  const declared = /"packageManager"\s*:\s*"(npm|pnpm|yarn|bun)@/.exec(manifests)?.[1];
  const locked = Object.entries(LOCKFILES).find(([name]) => hasFile(folder, name) || hasFile(top, name))?.[1];
  return declared ?? locked ?? 'npm';
}

function scriptCommand(task: string, folder: string, top: string): string {
  const manager = packageManager(folder, top);
  // `bun test` is Bun's own test runner.
  return task === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${task}`;
}
