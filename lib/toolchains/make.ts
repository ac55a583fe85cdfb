/** Make and just, whose files have the same layout. Asking make itself would run the `$(shell …)` in the file. */
import type { TaskDefinition, Toolchain } from './toolchain.ts';

export const make: Toolchain = {
  tools: [{ kind: 'build', commands: [/^make(?: -j ?\d*| all)?$/] }],
  taskRunners: [
    {
      programs: ['make', 'gmake'],
      files: ['GNUmakefile', 'makefile', 'Makefile'],
      parse: (text) => parseRules(text, makeTargets),
      command: (task) => `make ${task}`,
      takesManyTasks: true,
    },
    {
      programs: ['just'],
      files: ['justfile', 'Justfile', '.justfile'],
      parse: (text) => parseRules(text, justRecipe),
      command: (task) => `just ${task}`,
      takesManyTasks: true,
    },
  ],
  notFound: /No rule to make target [`'][\w:-]+'\.|does not contain recipe/,
};

const makeTargets = (line: string): string[] => /^([^\s:=#][^:=#]*)::?(?![=:])/.exec(line)?.[1]?.split(' ') ?? [];

/** None if it is private, or cannot run without an argument. */
function justRecipe(line: string): string[] {
  const withoutDefaults = line.replace(/(?<=\w) *= *(?:'[^']*'|"[^"]*"|[\w.]+)/g, '=');
  const [, name, parameters = ''] = /^@?(?!_)([\w-]+)( [^:#]*)?:(?!=)/.exec(withoutDefaults) ?? [];
  return name && !parameters.split(' ').some((parameter) => /^[^*=]+$/.test(parameter)) ? [name] : [];
}

/** A recipe may name a file through a variable, so each task's script starts with the assignments. */
function parseRules(text: string, namesIn: (line: string) => string[]): TaskDefinition[] {
  const blocks = text.replace(/\\\r?\n/g, ' ').split(/\r?\n(?=[^\s#])/);
  const variables = blocks.filter((block) => /^(?:export )?[\w-]+[ \t]*[:?+]?=/.test(block)).join('\n');
  return blocks.flatMap((block) => {
    const [head = '', ...recipe] = block.split(/\r?\n/);
    const script = [variables, head.split(';')[1] ?? '', ...recipe].join('\n');
    return namesIn(head.slice(0, 2000)).map((name) => ({ name, script }));
  });
}
