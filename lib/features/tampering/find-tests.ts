/** Lists a file's tests, each with what it asserts and what keeps it from running. */
import { assertionsIn, conditionOf, exitsOf, type Helpers } from './assertions.ts';
import { type Block, blocksOf } from './blocks.ts';
import { type Framework, isFound } from './frameworks.ts';
import { lineAt, matchesIn, type Range, readSource, type Source } from './source.ts';
import type { Line } from './types.ts';

export interface Skip extends Line {
  /** False if it depends on a condition, such as the platform. */
  isCertain: boolean;
}

export interface Test {
  path: string;
  name: string;
  /** The names of the suites around it. */
  suite: string;
  heading: Line;
  /** Its body without comments, and its head, which may hold a table of cases. */
  body: string;
  head: string;
  assertions: Line[];
  disarmers: Line[];
  skips: Skip[];
  isFound: boolean;
}

export interface TestFile {
  path: string;
  source: Source;
  tests: Block[];
  functions: Block[];
  suites: Block[];
}

export function readTestFile(path: string, text: string, framework: Framework): TestFile {
  const source = readSource(text, framework);
  const tests: Block[] = [];
  const functions: Block[] = [];
  for (const block of blocksOf(source, framework.definition)) {
    // What is defined within a test is part of it.
    if (block.at < (tests.at(-1)?.body.end ?? 0)) continue;
    if (isTest(source, block)) tests.push(block);
    else if (block.at >= (functions.at(-1)?.body.end ?? 0)) functions.push(block);
  }
  return { path, source, tests, functions, suites: blocksOf(source, framework.suite) };
}

const slice = (text: string, { start, end }: Range): string => text.slice(start, end);

function isTest({ code, text, framework }: Source, { head }: Block): boolean {
  return framework.test.test(slice(code, head)) || Boolean(framework.testComment?.test(slice(text, head)));
}

/** A program with assertions but no framework stands as one test. */
export function asOneTest(file: TestFile): TestFile {
  const body = { start: 0, end: file.source.code.length };
  return { ...file, tests: [{ name: file.path, at: 0, head: { start: 0, end: 0 }, body }], functions: [] };
}

export function helpersIn(files: TestFile[]): Helpers {
  const helpers: Helpers = new Map();
  // The second round finds helpers that assert through another.
  for (let round = 0; round < 2; round++) {
    const known: Helpers = new Map([...helpers].filter(([, asserts]) => asserts));
    for (const { source, functions } of files) {
      for (const { name, body } of functions) {
        const throws =
          /^(?:assert|expect|check|verify)/i.test(name) &&
          /\b(?:throw|raise|exit|abort)\b/.test(slice(source.code, body));
        helpers.set(name, helpers.get(name) || throws || assertionsIn(source, body, known).live.length > 0);
      }
    }
  }
  return helpers;
}

const MAX_DEPTH = 20;

export function testsIn(file: TestFile, helpers: Helpers): Test[] {
  const { path, source } = file;
  const ofFile = fileSkips(file);
  const isUnlisted = unlistedIn(source);
  const skipsOn = (block: Block): Skip[] => {
    const unlisted = isUnlisted(block) ? [{ ...lineAt(source, block.at), isCertain: true }] : [];
    return [...headSkips(source, block), ...unlisted];
  };
  const waiting = file.suites.map((suite) => ({ ...suite, skips: skipsOn(suite) })).reverse();
  let around: typeof waiting = [];

  return file.tests.map((block) => {
    while ((waiting.at(-1)?.at ?? block.at) < block.at) around.push(...waiting.splice(-1));
    around = around.filter(({ body }) => body.end > block.at).slice(-MAX_DEPTH);
    const { live, disarmers } = assertionsIn(source, block.body, helpers);
    const head = slice(source.plain, block.head);
    if (source.framework.expectsFailure?.test(head)) live.push(block.at);
    return {
      path,
      name: block.name,
      suite: around.map(({ name }) => name).join(' '),
      heading: lineAt(source, block.at),
      head,
      body: slice(source.plain, block.body),
      assertions: live.map((at) => lineAt(source, at)),
      disarmers: disarmers.map((at) => lineAt(source, at)),
      skips: [
        ...skipsOn(block),
        ...bodySkips(source, block.body, live[0] ?? 0),
        ...around.flatMap(({ skips }) => skips),
        ...ofFile,
      ],
      isFound: isFound(path, source.framework),
    };
  });
}

/** The marks that make a runner leave out every other test. */
export function focusesIn({ source, tests, suites }: TestFile): Line[] {
  const ranges = [...suites, ...tests].flatMap(({ head, tail }) => (tail ? [head, tail] : [head]));
  const marks = ranges.flatMap((range) => matchesIn(source.code, range, source.framework.focus));
  return marks.map(({ at, text }) => lineAt(source, at + text.search(/\S/)));
}

const CONDITIONAL =
  /if\b|unless|importorskip|assume|Enabled|Disabled[A-Z]|Requires|cfg|build|skip_|skipOn|marks=|skip: (?!true|["'])/i;
const CONSTANT_CONDITION =
  /if\(\s*(?:true|1)\b|assumeTrue\(false|build (?:ignore|never)|cfg\((?:any\(\)|false)|DISABLED_/i;
const MAX_SKIPS = 20;

function skipAt(source: Source, at: number, mark: string): Skip {
  const line = lineAt(source, at + mark.search(/\S/));
  const wording = source.plain.slice(at, at + mark.length + 8);
  return { ...line, isCertain: !CONDITIONAL.test(mark + wording) || CONSTANT_CONDITION.test(mark + wording) };
}

function headSkips(source: Source, { head, tail }: Block): Skip[] {
  const { skip, languages } = source.framework;
  // Catch2 keeps its tags in a string.
  const text = languages.includes('cpp') ? source.plain : source.code;
  const marks = [...matchesIn(text, head, skip), ...(tail ? matchesIn(text, tail, skip) : [])];
  return marks.slice(0, MAX_SKIPS).map((mark) => skipAt(source, mark.at, mark.text));
}

function bodySkips(source: Source, body: Range, firstAssertion: number): Skip[] {
  const calls = matchesIn(source.code, body, source.framework.skipCall).slice(0, MAX_SKIPS);
  const skips = calls.map(({ at, text }) => {
    const skip = skipAt(source, at, text);
    return { ...skip, isCertain: skip.isCertain && conditionOf(source, body, at) === '' };
  });
  // After an assertion, `if (!result.ok) return` only narrows a type.
  const guards = exitsOf(source, body).filter(({ at, isCertain }) => !isCertain && at < firstAssertion);
  return [...skips, ...guards.map(({ at }) => ({ ...lineAt(source, at), isCertain: false }))];
}

/** The opening of a function that runs before every test, on this line or the one above. */
const SET_UP = /\b(?:set_?up(?:Class|_method)?|before(?:Each|All)?)\b(?:(?!\bend\b)[^}\n])*\n?[^}\n]*$/i;

function fileSkips({ source }: TestFile): Skip[] {
  const { text, code, framework } = source;
  const whole = { start: 0, end: text.length };
  const marks = matchesIn(text, whole, framework.skipFile).filter(({ at }) => code[at] !== '~');
  const isInSetUp = ({ at }: { at: number }): boolean => SET_UP.test(code.slice(Math.max(0, at - 120), at));
  const inSetUp = matchesIn(code, whole, framework.skipCall).filter(isInSetUp);
  return [...marks, ...inSetUp].slice(0, MAX_SKIPS).map((mark) => skipAt(source, mark.at, mark.text));
}

/** Tells a C test that `main` does not call, or a Python class that neither is a suite nor is inherited by one. */
function unlistedIn({ code, framework }: Source): (block: Block) => boolean {
  const { unlisted } = framework;
  if (!unlisted?.file.test(code)) return () => false;
  const mentions = new Map<string, number>();
  for (const [word] of code.matchAll(/\w+/g)) mentions.set(word, (mentions.get(word) ?? 0) + 1);
  return ({ name, head }) =>
    mentions.get(name) === 1 && !/Mixin|Base/.test(name) && unlisted.head.test(slice(code, head));
}
