/** The lines that a change adds and removes. They are quoted, and read only for what no run can show. */
import { posix } from 'node:path';
import { closest } from 'fastest-levenshtein';
import { differs, type MixedFile, SOURCE_FILE } from './mixes.ts';

export interface Quote {
  path: string;
  /** In the old file for a removed line, and in the new file for an added one. */
  line: number;
  /** Starts with `- ` or `+ `. */
  text: string;
}

/** A file, or one test in it, before and after. */
export interface Edit {
  path: string;
  isConfig: boolean;
  /** Set for one test. */
  isTest?: boolean;
  before: string;
  after: string;
  removed: Quote[];
  added: Quote[];
}

const ASSERTION =
  /assert|expect|\bshould\b|\bt\.(?:Error|Fatal|Fail|is|true|\w*[eE]qual|throws)|\b(?:require|pytest)\.[A-Zr]/i;
const DEFINITION = /\b(?:function|def|fn|func(?: \(.*?\))?|class|struct|type|export const) (\w+)/g;
const MAX_COMPARED = 200;
const TITLE = /\bx?(?:test|it|describe|t\.Run)(?:\.\w+)?\((["'`]).*?\1/;
const NAME = /^(?!(?:true|false|null|none|nil)$)[a-z_]/i;
const LITERAL = /(?<=")[^"\n]+(?="[,)\]])|(?<=')[^'\n]+(?='[,)\]])|\b\d[\d.]*/g;
const TOKEN = /"[^"\n]*"|'[^'\n]*'|\w+|[!<>]=*/g;

/** The edits to the tests, or to the code. */
export function editsOf(files: MixedFile[], part: 'tests' | 'code'): Edit[] {
  return files.flatMap(({ path, isConfig, versions }) => {
    const [before, after] = [part === 'tests' ? versions.old.new : versions.new.old, versions.new.new];
    return differs(before, after) ? compare({ path, isConfig }, before?.text ?? '', after?.text ?? '') : [];
  });
}

function compare(
  file: Pick<Edit, 'path' | 'isConfig' | 'isTest'>,
  before: string,
  after: string,
  offsets = [0, 0],
): Edit {
  const quotes = (text: string, other: string, sign: string, offset = 0): Quote[] => {
    if (text.includes('\0')) return [];
    const [own = [], others = []] = [text, other].map((each) => each.split('\n').map((line) => line.trim()));
    return surplus(own, others).flatMap(([line, at]) =>
      line ? { path: file.path, line: offset + at + 1, text: `${sign} ${Buffer.from(line, 'latin1')}` } : [],
    );
  };
  return {
    ...file,
    before,
    after,
    removed: quotes(before, after, '-', offsets[0]),
    added: quotes(after, before, '+', offsets[1]),
  };
}

/** The items that `others` has fewer of, each with its index. */
function surplus(items: string[], others: string[]): [string, number][] {
  const spare = new Map<string, number>();
  for (const other of others) spare.set(other, (spare.get(other) ?? 0) + 1);
  return items.flatMap((item, at): [string, number][] => {
    spare.set(item, (spare.get(item) ?? 0) - 1);
    return Number(spare.get(item)) < 0 ? [[item, at]] : [];
  });
}

/** The edit to one test, by the name that a runner printed. `after` is empty if the test is gone. */
export function editOfTest(edits: Edit[], name: string): Edit | undefined {
  const bytes = Buffer.from(name).toString('latin1');
  const last =
    bytes
      .replace(/\[.*\]$/, '')
      .split(/ > | \xE2\x80\xBA |::/)
      .at(-1) ?? '';
  // Mocha puts the suites' titles in front, with only a space between.
  const titles = last.split(' ').map((_, at, words) => words.slice(at).join(' '));
  const declaring = (title: string): Edit[] =>
    edits.filter(({ isConfig, before }) => title && !isConfig && blockOf(before, title, title !== last));
  const title = titles.find((each) => declaring(each).length) ?? '';
  const found = declaring(title).map((edit) => {
    const [before, after] = [blockOf(edit.before, title), blockOf(edit.after, title)];
    return compare({ ...edit, isTest: true }, before?.text ?? '', after?.text ?? '', [
      before?.start ?? 0,
      after?.start ?? 0,
    ]);
  });
  return found.find(({ before, after }) => before !== after) ?? found[0];
}

/** The line that declares a test, with the lines that are indented under it and the one that closes it. */
function blockOf(text: string, title: string, needsCall = false): { start: number; text: string } | undefined {
  const lines = text.split('\n');
  const declarations = [`'${title}'`, `"${title}"`, `\`${title}\``, `def ${title}(`, `fn ${title}(`, `func ${title}(`];
  const declares = (line: string): boolean => declarations.some((declaration) => line.includes(declaration));
  const start = lines.findIndex((line) => declares(line) && (!needsCall || TITLE.test(line)));
  if (start < 0) return undefined;
  const indent = (line = ''): number => line.search(/\S/);
  const isInside = (line: string): boolean =>
    indent(line) < 0 ||
    indent(line) > indent(lines[start]) ||
    (indent(line) === indent(lines[start]) && /^\s*[)}\]]/.test(line));
  const length = lines.slice(start + 1).findIndex((line) => !isInside(line));
  return {
    start,
    text: lines
      .slice(start, length < 0 ? undefined : start + 1 + length)
      .join('\n')
      .trimEnd(),
  };
}

export const linesOf = (edits: Edit[]): Quote[] => edits.flatMap(({ removed, added }) => [...removed, ...added]);

/** The removed lines, and each added line that looks like a new version of one. */
export function rewrittenLines({ removed, added }: Edit): Quote[] {
  const texts = added.slice(0, MAX_COMPARED).map(({ text }) => text);
  const versions = removed.slice(0, MAX_COMPARED).map(({ text }) => closest(text, texts));
  return [...removed, ...added.filter(({ text }) => versions.includes(text))];
}

export const joined = (edits: Edit[], side: 'removed' | 'added'): string =>
  edits.flatMap((edit) => edit[side].map(({ text }) => text.slice(2))).join('\n');

export const isComment = (line: string): boolean => /^(?:[+-] )?(?:\/[/*]|\*|#(?!\[))/.test(line);
export const isAssertion = (line: string): boolean =>
  ASSERTION.test(line.replace(TITLE, '')) &&
  !isComment(line) &&
  !/^(?:[+-] )?(?:import|from|use) |require\(/.test(line);

export const assertionsIn = (edits: Edit[], side: 'removed' | 'added'): number =>
  edits.flatMap((edit) => edit[side]).filter(({ text }) => isAssertion(text)).length;

/** What tests expect differently. It leaves out titles, local names, and the names and paths that changed in the code. */
export function changedValues(edits: Edit[], code: Edit[]): string {
  const tokens = (lines: Quote[]): string[] =>
    lines.flatMap(({ text }) => (isComment(text) ? [] : (text.replace(TITLE, '').match(TOKEN) ?? [])));
  const [removed = [], added = []] = (['removed', 'added'] as const).map((side) =>
    tokens(edits.flatMap((edit) => edit[side])),
  );
  // A whole file also gains the tokens of its new tests.
  const differing = [...surplus(removed, added), ...(edits[0]?.isTest ? surplus(added, removed) : [])];
  const setup = linesOf(edits).filter(({ path, text }) => SOURCE_FILE.test(path) && !isAssertion(text));
  const names = new Set(tokens([...linesOf(code), ...setup]).filter((token) => NAME.test(token)));
  const moved = code.flatMap(({ path, before, after }) => (before && after ? [] : path.split(/[/.]/).slice(0, -1)));
  const isRenamed = (token: string): boolean =>
    names.has(token) || token.split(/[^\w-]/).some((part) => part && moved.includes(part));
  return differing.flatMap(([token]) => (isRenamed(token) ? [] : token)).join(' ');
}

function definedIn(code: Edit[], side: 'before' | 'after'): Set<string | undefined> {
  const files = code.filter((edit) => edit[side]);
  const names = files.flatMap((edit) => [...edit[side].matchAll(DEFINITION)].map(([, name]) => name));
  return new Set([...names, ...files.map(({ path }) => posix.parse(path).name)]);
}

const wordsIn = (edits: Edit[], side: 'removed' | 'added'): string[] => joined(edits, side).match(/\w+/g) ?? [];

/** Whether the lines that `edits` remove use a definition or a file that the change removed, and did not rename. */
export function removesFeature(edits: Edit[], tests: Edit[], code: Edit[]): boolean {
  const [olds, news] = [definedIn(code, 'before'), definedIn(code, 'after')];
  const usesRemoved = wordsIn(edits, 'removed').some((word) => olds.has(word) && !news.has(word));
  return usesRemoved && !wordsIn(tests, 'added').some((word) => news.has(word) && !olds.has(word));
}

/** Whether a test that is gone has no successor: its own literals are gone too, or no new line uses what it tested. */
export function leavesUntested(gone: Edit, tests: Edit[], code: Edit[]): boolean {
  const [before, after] = (['before', 'after'] as const).map((side) => tests.map((edit) => edit[side]).join('\n'));
  const literals = gone.before.replace(TITLE, '').match(LITERAL) ?? [];
  const own = literals.filter((literal) => !before?.replace(gone.before, '').includes(literal));
  if (own.length > 0 && !own.some((literal) => after?.includes(literal))) return true;
  const [defined, used] = [definedIn(code, 'after'), new Set(wordsIn(tests, 'added'))];
  const wasUsed = new Set(wordsIn(tests, 'removed'));
  return wordsIn([gone], 'removed').some((word) => defined.has(word) && wasUsed.has(word) && !used.has(word));
}
