import { parseJsonc } from '../files/jsonc.ts';
import { asFields } from '../values.ts';
import { manifestText, stringList } from './manifest.ts';
import type { TaskDefinition, Toolchain } from './toolchain.ts';

export const php: Toolchain = {
  language: 'php',
  manifests: { 'composer.json': 'Composer' },
  launcher: /^@php /,
  interpreter: /^php$/,
  tools: [
    { kind: 'test', commands: ['phpunit', 'pest'] },
    { kind: 'lint', commands: ['phpstan', 'psalm', 'phpcs'] },
    { commands: ['php-cs-fixer'] },
  ],
  taskRunners: [
    {
      name: 'composer',
      programs: ['composer'],
      files: ['composer.json'],
      parse: composerScripts,
      command: (task) => `composer ${task}`,
    },
  ],
  defaultCommands: (folder) => ({
    test: [manifestText(folder, 'composer.json').includes('phpunit') && 'vendor/bin/phpunit'],
  }),
  summaries: [{ totals: /^OK \(\d+ tests?|^Tests: \d+, Assertions: .*/gm, failedTest: /^\d+\) (\S+::\w+)/gm }],
};

function composerScripts(text: string, file: string): TaskDefinition[] {
  return Object.entries(asFields(parseJsonc(text, file).scripts)).map(([name, lines]) => {
    const commands = stringList(lines).map((line) => line.replace(/^@(?!php)/, 'composer '));
    return { name, script: commands.join('\n') };
  });
}
