/** The one reader of command lines. It parses Bash without running it, which also serves for plain PowerShell. */
import type { Command, HereDoc, HereString, Pipeline, Redirect, Word } from 'unbash';
import { bashParser } from './files/parsers.cjs';
import { isFields } from './values.ts';

/** Where a piece of the command line starts and ends. */
export type Span = { pos: number; end: number };

export interface SimpleCommand {
  /** The program and its arguments, unquoted. Variables and globs stay as they were written. */
  words: string[];
  /** The program's name without its folder, and its arguments, seen through `sudo`, `env`, `time` and the like. */
  program: string;
  args: string[];
  /** Files that its output is redirected to. */
  outputs: string[];
  /** The command that its output is piped into. */
  next?: SimpleCommand;
  /** Where its arguments stand, and the here-documents and here-strings that it is fed. */
  argumentSpan?: Span;
  inputSpans: Span[];
  /** Set inside `$(…)` or `<(…)`, whose output becomes an argument of a later command. */
  isSubstituted?: boolean;
}

/** What comes later in a command line is not read. */
const MAX_CHARS = 200_000;

/** Every command in `script`, however it is nested, in the order in which they start. */
export function simpleCommands(script: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  const { parse } = bashParser();
  try {
    visit(parse(script.slice(0, MAX_CHARS)), commands);
  } catch {
    // Nested too deeply. The commands before that point still stand.
  }
  return commands;
}

function visit(node: unknown, commands: SimpleCommand[]): void {
  if (Array.isArray(node)) for (const child of node) visit(child, commands);
  if (!isFields(node)) return;
  if (node.type === 'Pipeline') visitPipeline(node as unknown as Pipeline, commands);
  else if (node.type === 'Command') visitCommand(node as unknown as Command, commands);
  else if (node.type === 'Redirected') visitGroup(node.command, node.redirects as Redirection[], commands);
  // A word works out its parts only when they are asked for, and few words hold a command.
  else if (node.type === 'Word') visit(/[`(]/.test(String(node.text)) ? node.parts : undefined, commands);
  else if (node.type === 'CommandExpansion' || node.type === 'ProcessSubstitution') substitute(node.script, commands);
  // Other nodes keep their children behind getters too, which `toJSON` reads.
  else visit(Object.values(typeof node.toJSON === 'function' ? node.toJSON() : node), commands);
}

/** A `cd` is left out, since it ends with the substitution. */
function substitute(script: unknown, commands: SimpleCommand[]): void {
  const inner: SimpleCommand[] = [];
  visit(script, inner);
  for (const command of inner.filter(({ program }) => program !== 'cd')) {
    command.isSubstituted = true;
    commands.push(command);
  }
}

const outerSince = (start: number, commands: SimpleCommand[]): SimpleCommand[] =>
  commands.slice(start).filter(({ isSubstituted }) => !isSubstituted);

function visitPipeline(pipeline: Pipeline, commands: SimpleCommand[]): void {
  let previous: SimpleCommand[] = [];
  for (const stage of pipeline.commands) {
    const start = commands.length;
    visit(stage, commands);
    const current = outerSince(start, commands);
    for (const command of previous) command.next ??= current[0];
    previous = current;
  }
}

function visitCommand(node: Command, commands: SimpleCommand[]): void {
  const words = wordsOf(node);
  const values = words.map(({ value }) => value);
  const [path = '', ...args] = withoutWrappers(values);
  const first = words[words.length - args.length];
  const last = words.at(-1);
  const command: SimpleCommand = {
    words: values,
    program: path.slice(path.lastIndexOf('/') + 1),
    args,
    outputs: [],
    argumentSpan: first && last && { pos: first.pos, end: last.end },
    inputSpans: [],
  };
  const parts = [...node.prefix, ...node.suffix];
  for (const part of parts) if (part.type !== 'Word' && part.type !== 'Assignment') redirect(command, part);
  visit([node.name, parts], commands);
  commands.push(command);
}

type Redirection = Redirect | HereDoc | HereString;

/** The redirections of a group or a loop hold for every command in it. */
function visitGroup(body: unknown, redirections: Redirection[], commands: SimpleCommand[]): void {
  const start = commands.length;
  visit(body, commands);
  for (const command of outerSince(start, commands)) for (const each of redirections) redirect(command, each);
}

/** /dev/shm is a folder like any other. */
const DEVICE = /^\/dev\/(?!shm\/)/;

function redirect(command: SimpleCommand, redirection: Redirection): void {
  if (redirection.type !== 'Redirect') {
    const span = redirection.type === 'HereDoc' ? redirection.body : redirection.target;
    if (span) command.inputSpans.push({ pos: span.pos, end: span.end });
    return;
  }
  const target = redirection.target?.value ?? '';
  const isDescriptor = redirection.operator.endsWith('&') && /^(\d*|-)$/.test(target);
  if (!redirection.operator.includes('>') || !target || isDescriptor || DEVICE.test(target)) return;
  command.outputs.push(target);
}

const WRAPPERS = ['sudo', 'env', 'command', 'exec', 'time', 'timeout', 'nice', 'nohup', 'xargs'];
/** A wrapper's own flags, variables and numbers. */
const WRAPPER_ARGUMENT = /^(-|\w+=|[\d.]+[smh]?$|\{\}$)/;

function withoutWrappers(words: string[]): string[] {
  if (!WRAPPERS.includes(words[0] ?? '')) return words;
  const start = words.findIndex((word) => !WRAPPERS.includes(word) && !WRAPPER_ARGUMENT.test(word));
  return start < 0 ? [] : words.slice(start);
}

export function wordsOf({ name, suffix }: Command): Word[] {
  return [name, ...suffix].filter((part): part is Word => part?.type === 'Word');
}

/** The subcommand of a call of git and what follows it, past git's own options. Empty for any other program. */
export function gitArguments({ program, args }: SimpleCommand): string[] {
  if (program !== 'git') return [];
  const start = args.findIndex((arg, index) => !arg.startsWith('-') && !/^-[cC]$/.test(args[index - 1] ?? ''));
  return start < 0 ? [] : args.slice(start);
}

/** The command in `script` that makes a commit, if there is one. */
export function commitIn(script: string): SimpleCommand | undefined {
  if (!script.includes('commit')) return undefined;
  return simpleCommands(script).find((command) => gitArguments(command)[0] === 'commit');
}

const READERS = [
  'cd',
  'ls',
  'cat',
  'head',
  'tail',
  'grep',
  'rg',
  'wc',
  'pwd',
  'which',
  'type',
  'echo',
  'sleep',
  'true',
];
const GIT_READERS = ['status', 'diff', 'log', 'show'];

/** Whether a command is known to change nothing. */
export function onlyReads(command: SimpleCommand): boolean {
  const { program, args, outputs } = command;
  if (outputs.length > 0) return false;
  if (program === 'find') return !args.some((arg) => /^-(delete|exec|ok|fprint)/.test(arg));
  if (program === 'sed') return args[0] === '-n' && !args.some((arg) => /^(-i|--in-place)/.test(arg));
  return program === '' || READERS.includes(program) || GIT_READERS.includes(gitArguments(command)[0] ?? '');
}

const POWERSHELL_TEXT = /@['"]\r?\n[\s\S]*?\n['"]@/g;

/** A command line without the file contents that it may carry: here-documents, and text echoed into a file. */
export function withoutContents(line: string): string {
  const script = line.replace(POWERSHELL_TEXT, '…');
  if (!['<<', 'echo', 'printf'].some((sign) => script.includes(sign))) return script;
  const spans = simpleCommands(script).flatMap(contentsOf);
  let shown = '';
  let position = 0;
  for (const { pos, end } of spans.sort((a, b) => a.pos - b.pos)) {
    if (pos < position) continue;
    shown += `${script.slice(position, pos)}… `;
    position = end;
  }
  return shown + script.slice(position);
}

function contentsOf({ program, outputs, next, argumentSpan, inputSpans, isSubstituted }: SimpleCommand): Span[] {
  // `-m "$(cat <<EOF…)"` is how a commit's message is passed.
  if (isSubstituted) return [];
  const printsToFile = (program === 'echo' || program === 'printf') && (outputs.length > 0 || next?.program === 'tee');
  return printsToFile && argumentSpan ? [argumentSpan, ...inputSpans] : inputSpans;
}
