/** Make and just, whose files have the same layout. Asking make itself would run the `$(shell …)` in the file. */
import type { TaskDefinition, Toolchain } from './toolchain.ts';

export const make: Toolchain = {
  tools: [{ kind: 'build', commands: [/^make(?: -j ?\d*| all)?$/] }],
  taskRunners: [
    {
      name: 'make',
      programs: ['make', 'gmake'],
      files: ['GNUmakefile', 'makefile', 'Makefile'],
      parse: (text) => parseRules(text, makeTargets),
      command: (task) => `make ${task}`,
      takesManyTasks: true,
    },
    {
      name: 'just',
      programs: ['just'],
      files: ['justfile', 'Justfile', '.justfile'],
      parse: (text) => parseRules(text, justRecipe),
      command: (task) => `just ${task}`,
      takesManyTasks: true,
    },
  ],
  notFound: /No rule to make target [`'][\w:-]+'\.|does not contain recipe/,
};

/** The first line of a rule. `rest` follows the colon. */
interface RuleHead {
  names: string[];
  rest: string;
  isHidden?: boolean;
}

function makeTargets(line: string): RuleHead | undefined {
  const [, targets, rest = ''] = /^([^\s:=#][^:=#]*)::?(?![=:])(.*)/.exec(line) ?? [];
  return targets ? { names: targets.trim().split(/ +/), rest } : undefined;
}

function justRecipe(line: string): RuleHead | undefined {
  const withoutDefaults = line.replace(/(?<=\w) *= *(?:'[^']*'|"[^"]*"|[\w.]+)/g, '=');
  const [, name, parameters = '', rest = ''] = /^@?([\w-]+)( [^:#]*)?:(?!=)(.*)/.exec(withoutDefaults) ?? [];
  const needsArgument = parameters.split(' ').some((parameter) => /^[^*=]+$/.test(parameter));
  return name ? { names: [name], rest, isHidden: needsArgument || name.startsWith('_') } : undefined;
}

/** Of two rules for one target, both add prerequisites and the later recipe holds. */
function parseRules(text: string, headOf: (line: string) => RuleHead | undefined): TaskDefinition[] {
  const ignoresErrors = /^\.IGNORE:|^MAKEFLAGS.*(?: -i\b|--ignore-errors)|^SHELL\s*:?=.*\btrue\b/m.test(text);
  const asCommand = (line: string): string =>
    line.replace(/^[\s@+-]+/, '') + (ignoresErrors || /^[\s@+]*-/.test(line) ? ' || true' : '');
  const variables = variablesIn(text);
  const tasks = new Map<string, TaskDefinition>();
  for (const block of text.replace(/\\\r?\n/g, ' ').split(/\r?\n(?=[^\s#])/)) {
    const [first = '', ...body] = block.split(/\r?\n/);
    const head = headOf(first.slice(0, 2000));
    if (!head) continue;
    const [, prerequisites = '', inline = ''] = /^([^;#]*)(?:;(.*))?/.exec(head.rest) ?? [];
    const recipe = [` ${inline}`, ...body].filter((line) => /^\s+[^\s#]/.test(line));
    const script = expand(recipe.map(asCommand).join('\n'), variables);
    const needs = expand(prerequisites, variables).match(/[\w./:-]+/g) ?? [];
    for (const name of head.names.filter((target) => !target.startsWith('.'))) {
      const earlier = tasks.get(name) ?? { name, script: '', isHidden: head.isHidden, isDefault: tasks.size === 0 };
      tasks.set(name, { ...earlier, script: script || earlier.script, needs: [...(earlier.needs ?? []), ...needs] });
    }
  }
  return [...tasks.values()];
}

/** Variables that usually name their program, even where an included file sets them. */
const PROGRAM_VARIABLES = ['MAKE', 'GO', 'PYTHON', 'NPM', 'CARGO', 'PYTEST'];

function variablesIn(text: string): Map<string, string> {
  const values = new Map(PROGRAM_VARIABLES.map((name) => [name, name.toLowerCase()]));
  for (const [, name = '', operator, value = ''] of text.matchAll(/^(?:export )?([\w-]+)[ \t]*([:?+]?)=[ \t]*(.*)/gm)) {
    if (PROGRAM_VARIABLES.includes(name) && value.startsWith('$(shell')) continue;
    const earlier = operator === '+' ? `${values.get(name) ?? ''} ` : '';
    values.set(name, (earlier + value.replace(/^["'](.*)["']$/, '$1')).slice(0, 1000));
  }
  return values;
}

const VARIABLE = /\$[({](\w+)[)}]|\{\{ ?([\w-]+) ?\}\}/g;
const MAX_EXPANDED_CHARS = 20_000;

function expand(script: string, variables: Map<string, string>): string {
  let expanded = script;
  for (let round = 0; round < 3 && expanded.length < MAX_EXPANDED_CHARS; round++) {
    expanded = expanded.replace(VARIABLE, (_, inMake, inJust) => variables.get(inMake ?? inJust) ?? '');
  }
  return expanded;
}
