/** Reads a search that has not run yet, from the Grep tool or a shell command. */
import type { Command, Word } from 'unbash';
import { bashParser } from '../../runtime/packages.cjs';
import { wordsOf } from '../../shell.ts';
import { asNumber, asText, type Fields } from '../../values.ts';
import { languageOf } from '../languages/index.ts';

/** Only searches that print matching lines, by case-sensitive regex, are described. Any other gives nothing. */
export interface Grep {
  program: 'tool' | 'grep' | 'rg' | 'git grep';
  pattern: string;
  paths: string[];
  /** Files to search, or with `!` to skip. */
  globs: string[];
  hidden: boolean;
  recursive: boolean;
  before: number;
  after: number;
}

export function grepOfTool(input: Fields): Grep | undefined {
  const { pattern, path, glob, type, output_mode = 'content', offset, multiline } = input;
  const types = type ? globsOfType(asText(type)) : [];
  if (output_mode !== 'content' || input['-i'] || input['-o'] || offset || multiline || !types || (type && glob))
    return undefined;
  const around = asNumber(input.context ?? input['-C']);
  const globs = [...(asText(glob).match(/(?:\{[^}]*\}|[^\s,])+/g) ?? []), ...types];
  const before = around || asNumber(input['-B']);
  const after = around || asNumber(input['-A']);
  return {
    program: 'tool',
    pattern: asText(pattern),
    paths: [asText(path) || '.'],
    globs,
    hidden: true,
    recursive: true,
    before,
    after,
  };
}

/** One search, with nothing else in the line but `2>/dev/null` or a pipe into `head`. */
export async function grepOfCommand(line: string): Promise<Grep | undefined> {
  if (!/^\s*(?:e?grep|rg|git grep) /.test(line)) return undefined;
  const script = bashParser().parse(line);
  const [statement, another] = script.commands;
  if (!statement || another || script.errors?.length || /&\s*$/.test(line)) return undefined;
  const [search, ...filters] = statement.command.type === 'Pipeline' ? statement.command.commands : [statement.command];
  const isPlain = (node: typeof search): node is Command =>
    node?.type === 'Command' &&
    node.prefix.length === 0 &&
    node.suffix.every((part) =>
      part.type === 'Word' ? isLiteral(part) : /^2> ?(\/dev\/null|&1)$/.test(line.slice(part.pos, part.end)),
    );
  if (
    !isPlain(search) ||
    !filters.every((node) => isPlain(node) && /^head( -n)?( -?\d+)?$/.test(line.slice(node.pos, node.end)))
  )
    return undefined;

  const words = wordsOf(search).map(({ value }) => value);
  const program = programOf(words[0]);
  const described = await describe(program, words.slice(program === 'git grep' ? 2 : 1));
  return described && { ...described, program };
}

function programOf(name: string | undefined): keyof typeof FLAGS {
  if (name === 'git') return 'git grep';
  return name === 'rg' ? 'rg' : 'grep';
}

/** An unquoted glob is literal only in `--include=*.ts`, where the shell finds nothing to expand it to. */
function isLiteral({ text }: Word): boolean {
  const unquoted = text.replace(/'[^']*'/g, '').replace(/\\./g, '');
  return !/[$`]/.test(unquoted) && (text.startsWith('--') || !/[*?~{[]/.test(unquoted.replace(/"[^"]*"/g, '')));
}

const list = (short?: string) => ({ type: 'string', multiple: true, ...(short && { short }) }) as const;
const flag = (short?: string) => ({ type: 'boolean', ...(short && { short }) }) as const;
const COMMON = {
  regexp: list('e'),
  'after-context': list('A'),
  'line-number': flag('n'),
  'with-filename': flag('H'),
  'word-regexp': flag('w'),
  'perl-regexp': flag('P'),
  color: list(),
};
const GREP = { ...COMMON, 'extended-regexp': flag('E'), 'skip-binary': flag('I') };
const FLAGS = {
  grep: {
    ...GREP,
    recursive: flag('r'),
    R: flag('R'),
    'no-messages': flag('s'),
    include: list(),
    exclude: list(),
    'exclude-dir': list(),
  },
  rg: {
    ...COMMON,
    glob: list('g'),
    type: list('t'),
    hidden: flag(),
    'no-heading': flag(),
    'case-sensitive': flag('s'),
  },
  'git grep': GREP,
};

/** A flag that is not listed above may change what is printed, so such a search is left alone. */
async function describe(program: keyof typeof FLAGS, args: string[]): Promise<Omit<Grep, 'program'> | undefined> {
  const { parseArgs } = await import('node:util');
  let parsed: { values: Fields; positionals: string[] };
  try {
    parsed = parseArgs({ args, options: FLAGS[program], allowPositionals: true });
  } catch {
    return undefined;
  }
  const { values, positionals } = parsed;
  const all = (name: string): string[] => (values[name] as string[] | undefined) ?? [];
  const [pattern, ...operands] = values.regexp ? [all('regexp').join('|'), ...positionals] : positionals;
  const types = all('type').map(globsOfType);
  const specs = program === 'git grep' ? operands.filter((operand) => /^\*\.\w+$/.test(operand)) : [];
  const paths = operands.filter((operand) => !specs.includes(operand));
  const recursive = program !== 'grep' || Boolean(values.recursive || values.R);
  const isMixed = (types.length && values.glob) || (specs.length && paths.length);
  if (!pattern || types.includes(undefined) || isMixed || (!recursive && paths.length === 0)) return undefined;

  const skipped = [...all('exclude'), ...all('exclude-dir').map((folder) => `${folder}/`)].map((glob) => `!${glob}`);
  const globs = [...all('include'), ...all('glob'), ...(types.flat() as string[]), ...specs, ...skipped];
  const hidden = program !== 'rg' || values.hidden === true;
  const after = Number(all('after-context').at(-1) ?? 0);
  return { pattern, paths: paths.length ? paths : ['.'], globs, hidden, recursive, before: 0, after };
}

function globsOfType(type: string): string[] | undefined {
  const extension = { python: 'py', rust: 'rs', ruby: 'rb', csharp: 'cs', typescript: 'ts' }[type] ?? type;
  const extra = { ts: ' tsx', js: ' vue', cpp: ' h' }[extension] ?? '';
  const extensions = languageOf(`.${extension}`)?.extensions;
  return extensions ? `${extensions}${extra}`.split(' ').map((each) => `*.${each}`) : undefined;
}
