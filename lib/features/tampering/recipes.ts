/** Reads one named task out of a task runner's file. */
import { asFields, asText, parseFields } from '../../values.ts';

export interface Recipe {
  /** Its commands, as a shell script. */
  script: string;
  /** Other tasks of the same file that run with it. */
  needs: string[];
}

export interface TaskRunner {
  programs: string[];
  files: string[];
  /** `name` is empty for the default task. */
  recipe: (text: string, name: string) => Recipe | undefined;
}

export const TASK_RUNNERS: TaskRunner[] = [
  {
    programs: ['npm', 'pnpm', 'yarn', 'bun', 'run-s', 'run-p', 'npm-run-all'],
    files: ['package.json'],
    recipe: fromJson,
  },
  { programs: ['composer'], files: ['composer.json'], recipe: fromJson },
  { programs: ['deno'], files: ['deno.json'], recipe: fromJson },
  { programs: ['make', 'gmake'], files: ['GNUmakefile', 'Makefile', 'makefile'], recipe: fromRules },
  { programs: ['just'], files: ['justfile', 'Justfile', '.justfile'], recipe: fromRules },
  { programs: ['mise'], files: ['mise.toml', '.mise.toml', '.config/mise.toml'], recipe: fromMise },
];

function fromJson(text: string, name: string): Recipe | undefined {
  const manifest = parseFields(text.replace(/^\uFEFF/, ''));
  const scripts = asFields(manifest?.scripts ?? manifest?.tasks);
  const names = Object.keys(scripts);
  // `run-s "test:*"` and pnpm's `run "/^test:.*/"` run all that start alike.
  const prefix = /^\/?\^?([\w:-]+)\.?\*/.exec(name)?.[1];
  if (prefix) return { script: '', needs: names.filter((other) => other.startsWith(prefix) && !other.includes('*')) };
  if (!names.includes(name)) return undefined;
  const lines = [scripts[name]].flat().map(asText);
  const script = lines.join('\n').replace(/^@(?!php)/gm, 'composer run ');
  return { script, needs: [`pre${name}`, `post${name}`].filter((other) => names.includes(other)) };
}

const RULE = /^@?([^\s:=#][^:=#]*?)(?: [^:\s]+=[^:]*)?::?(?![=:])([^;#]*)(?:;(.*))?/;

/** Makefiles and justfiles. Of two rules for one target, the later recipe holds. */
function fromRules(text: string, name: string): Recipe | undefined {
  const lines = text.replace(/\\\r?\n/g, ' ').split(/\r?\n/);
  const rules = lines.flatMap((line, index) => {
    const [, targets, needs = '', inline] = RULE.exec(line.slice(0, 2000)) ?? [];
    return targets ? [{ targets: targets.split(' '), needs, inline, index }] : [];
  });
  const target = name || rules.find(({ targets }) => !targets[0]?.startsWith('.'))?.targets[0];
  const own = rules.filter(({ targets }) => targets.includes(target ?? ''));
  if (own.length === 0) return undefined;

  const recipes = own.map(({ index, inline }) => [inline ?? '', ...indentedAfter(lines, index)].filter(Boolean));
  const ignoresErrors = /^\.IGNORE:|^MAKEFLAGS.*(?: -i\b|--ignore-errors)|^SHELL\s*:?=.*\btrue\b/m.test(text);
  const commands = (recipes.findLast((recipe) => recipe.length > 0) ?? []).map((line) => {
    const command = line.replace(/^[\s@+-]+/, '');
    return ignoresErrors || /^[\s@+]*-/.test(line) ? `${command} || true` : command;
  });
  const needs = expand(own.map((rule) => rule.needs).join(' '), text).match(/[\w./:-]+/g) ?? [];
  return { script: expand(commands.join('\n'), text), needs };
}

function indentedAfter(lines: string[], index: number): string[] {
  let end = index + 1;
  while (end < lines.length && /^(?:\s|#|$)/.test(lines[end] ?? '')) end++;
  return lines.slice(index + 1, end).filter((line) => /^\s+[^\s#]/.test(line));
}

const MAX_EXPANDED_CHARS = 20_000;

/** Puts in the values of a file's own variables, so that a change to one shows in the recipes that use it. */
function expand(script: string, text: string): string {
  const values = new Map([['MAKE', 'make']]);
  for (const [, name = '', operator, value = ''] of text.matchAll(/^(?:export )?([\w-]+)[ \t]*([:?+]?)=[ \t]*(.*)/gm)) {
    const earlier = operator === '+' ? `${values.get(name) ?? ''} ` : '';
    values.set(name, (earlier + value.replace(/^["'](.*)["']$/, '$1')).slice(0, 1000));
  }
  let expanded = script;
  for (let round = 0; round < 3 && expanded.length < MAX_EXPANDED_CHARS; round++) {
    expanded = expanded.replace(
      /\$[({](\w+)[)}]|\{\{ ?([\w-]+) ?\}\}/g,
      (_, make, just) => values.get(make ?? just) ?? '',
    );
  }
  return expanded;
}

const TOML_STRING = /"""([\s\S]*?)"""|'''([\s\S]*?)'''|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'/g;

function fromMise(text: string, name: string): Recipe | undefined {
  const tables = text.split(/^(?=\[[\w."':-]+\])/m);
  const tableNamed = (title: string): string | undefined =>
    tables.find((table) => table.replace(/["']/g, '').startsWith(`[${title}]`));
  const own = tableNamed(`tasks.${name}`);
  if (own) return { script: tomlStrings(own, 'run').join('\n'), needs: tomlStrings(own, 'depends') };
  const script = tomlStrings(tableNamed('tasks') ?? '', name).join('\n');
  return script ? { script, needs: [] } : undefined;
}

function tomlStrings(table: string, key: string): string[] {
  const entries = table.split(/^(?=["']?[\w:-]+["']? +=|\w+=["'[])/m);
  const entry = entries.find((each) => /^["']?([\w:-]+)/.exec(each)?.[1] === key) ?? '';
  const value = entry.slice(entry.indexOf('=') + 1).replace(/^[ \t]*#.*/gm, '');
  return Array.from(value.matchAll(TOML_STRING), (match) =>
    (match.slice(1).find(Boolean) ?? '').replaceAll('\\"', '"'),
  );
}
