import { parseJsonc } from '../files/jsonc.ts';
import { manifestText, tasksOf } from './manifest.ts';
import type { Toolchain } from './toolchain.ts';

export const php: Toolchain = {
  language: 'php',
  manifests: { 'composer.json': 'Composer' },
  interpreter: /^php$/,
  tools: [
    { kind: 'test', commands: ['phpunit', 'pest'] },
    { kind: 'lint', commands: ['phpstan', 'psalm', 'phpcs'] },
    { commands: ['php-cs-fixer'] },
  ],
  taskRunners: [
    {
      programs: ['composer'],
      files: ['composer.json'],
      parse: (text, file) => tasksOf(parseJsonc(text, file).scripts),
      command: (task) => `composer ${task}`,
    },
  ],
  defaultCommands: (folder) => ({
    test: [manifestText(folder, 'composer.json').includes('phpunit') && 'vendor/bin/phpunit'],
  }),
  summaries: [{ totals: /^OK \(\d+ tests?|^Tests: \d+, Assertions: .*/gm, failedTest: /^\d+\) (\S+::\w+)/gm }],
};
