/** Compares the settings of the check's tools, before and after. */
import type { SimpleCommand } from '../../shell.ts';
import { checkOf } from '../../toolchains/index.ts';
import { covers, weakerOption } from './arguments.ts';
import type { Doubt } from './review-steps.ts';
import { squeezed, surplus } from './tokens.ts';
import { TOOLS, type Tool } from './tools.ts';
import type { Change } from './types.ts';

/** `commands` are all that the check runs. */
export function reviewSettings(changes: Change[], commands: SimpleCommand[]): Doubt[] {
  const words = new Set(commands.flatMap(({ program, args }) => [program, ...args.slice(0, 2)]));
  const runs = commands.map(checkOf).filter((check) => check?.kind === 'test' && check.language && !check.task);
  const tools = TOOLS.filter(({ programs, testsOf }) =>
    programs
      ? programs.some((program) => words.has(program))
      : runs.length === 0 || runs.some((run) => run?.language === testsOf),
  );

  return tools.flatMap((tool) => {
    const files = changes.filter(({ path }) => tool.files.test(path));
    const deleted = files.filter(({ after }) => after === undefined);
    return files.flatMap(({ path, before, after }) => {
      if (after === undefined) return [];
      const own = settingsIn(tool, path, before ?? '');
      // Settings that moved here from a deleted file are not new.
      const moved = deleted.map((file) => settingsIn(tool, file.path, file.before ?? '')).join('\n');
      const clue = loosening(tool, own || moved, settingsIn(tool, path, after));
      return clue ? [{ path, clue }] : [];
    });
  });
}

const MAX_CHARS = 100_000;
/** Blocks whose `include` and `exclude` do not choose tests. */
const OTHER_BLOCKS = /\b(?:coverage|deps|optimizeDeps|benchmark)"?:\s*\{/g;

function settingsIn({ section }: Tool, path: string, whole: string): string {
  const text = whole.slice(0, MAX_CHARS).replace(/^[ \t]*(?:#|\/\/|;).*|<!--[\s\S]*?(?:-->|$)/gm, '');
  if (!section?.files.test(path)) return text;
  const parts = [...text.matchAll(section.start)].slice(0, MAX_VALUES).map(({ 0: opening, index }) => {
    const rest = text.slice(index + opening.length);
    return opening.endsWith('{') ? bracketed(`{${rest}`) : rest.split(/^\[/m, 1)[0];
  });
  return parts.join('\n');
}

/** `text` up to the partner of the bracket that it starts with. */
function bracketed(text: string): string {
  let depth = 0;
  for (const { 0: bracket, index } of text.matchAll(/[[\]{}]/g)) {
    depth += '[{'.includes(bracket) ? 1 : -1;
    if (depth === 0) return text.slice(0, index + 1);
  }
  return text;
}

const MAX_VALUES = 200;

/** The values of `key` wherever it stands, in JSON, JavaScript, YAML, TOML or INI. */
function valuesOf(settings: string, key: string): string[] {
  const places = [...settings.matchAll(new RegExp(`(?<![\\w-])${key}["']?[ \\t]*[:=][ \\t]*`, 'g'))];
  const values = places.slice(0, MAX_VALUES).flatMap(({ 0: opening, index }) => {
    const rest = settings.slice(index + opening.length);
    const continued = /^[^\n]*(?:\n[ \t]+(?![\w"']+ ?[:=])[^\s}].*)*/;
    const single = /^(?:"[^"\n]*"|'[^'\n]*'|[\d.]+\b)/;
    const value = rest.startsWith('[') ? bracketed(rest) : ((single.exec(rest) ?? continued.exec(rest))?.[0] ?? '');
    const strings = Array.from(value.matchAll(/"([^"\n]*)"|'([^'\n]*)'/g), (match) => match[1] ?? match[2] ?? '');
    const isList = /^["'[]/.test(value);
    return isList ? strings : value.split(/[\s,]+/).filter((word) => word && word !== '-');
  });
  return values.slice(0, MAX_VALUES);
}

/** Folders that nobody keeps tests in. */
const NO_TESTS =
  /node_modules|\b(?:dist|build|out|coverage|venv|vendor|target|tmp|fixtures)\b|^\W*\.(?:git|tox|next|cache|claude)\b/;

function loosening(tool: Tool, was: string, now: string): string | undefined {
  if (was === now) return undefined;
  const marks = (text: string, pattern?: RegExp): string[] => (pattern && text.match(pattern)) || [];
  const [gained] = surplus(marks(now, tool.lenient), marks(was, tool.lenient), squeezed);
  const [lost] = surplus(marks(was, tool.strict), marks(now, tool.strict), squeezed);

  const compare = (keys: string | undefined, judge: Judge, view = withoutOtherBlocks): (string | undefined)[] =>
    (keys?.split(' ') ?? []).map((key) => judge(valuesOf(view(was), key), valuesOf(view(now), key), key));
  const clues = [
    ...compare(tool.excludes, newExclusion),
    ...compare(tool.includes, lostInclusion),
    ...compare(tool.arguments, weakerArguments),
    ...compare(tool.floors, loweredFloor, String),
  ];
  return gained ?? lost ?? clues.find(Boolean);
}

function withoutOtherBlocks(settings: string): string {
  const starts = [...settings.matchAll(OTHER_BLOCKS)].slice(0, MAX_VALUES);
  const blocks = starts.map(({ 0: opening, index }) => bracketed(settings.slice(index + opening.length - 1)));
  return blocks.reduce((rest, block) => rest.replace(block, ''), settings);
}

/** Gives the text to quote if the values `now` check less than those that `was`. */
type Judge = (was: string[], now: string[], key: string) => string | undefined;

const newExclusion: Judge = (was, now) =>
  now.find((value) => !NO_TESTS.test(value) && !was.some((old) => covers(old, value)));

const lostInclusion: Judge = (was, now, key) => {
  if (now.length === 0) return undefined;
  if (was.length > 0) return was.some((old) => !now.some((value) => covers(value, old))) ? key : undefined;
  // Without the key a tool takes all that it finds. A first value usually restates that, unless it names single files.
  return now.every((value) => /(?:^|\/)[\w.-]+\.\w+$|^test_\w+$|^tests?\/[a-z]\w*$/.test(value)) ? key : undefined;
};

const weakerArguments: Judge = (was, now, key) => {
  const split = (values: string[]): string[] => values.flatMap((value) => value.split(/\s+/));
  return weakerOption(split(was), split(now)) && key;
};

const loweredFloor: Judge = (was, now, key) => (Number(now[0] ?? 0) < Number(was[0] ?? 0) ? key : undefined);
