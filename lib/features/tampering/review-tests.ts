/** Compares the tests of the changed files, before and after. */

import { isTestPath } from '../../toolchains/index.ts';
import { asOneTest, focusesIn, helpersIn, readTestFile, type Test, type TestFile, testsIn } from './find-tests.ts';
import { frameworkOf, isFound } from './frameworks.ts';
import { type Pairing, pairTests } from './pairing.ts';
import { type Removals, removalsIn, subjectOf } from './removals.ts';
import { asksForTest, asksToDropFeature, type Order } from './requests.ts';
import { isLiteral, linesOf, shareIn, squeezed, surplus, tokensOf } from './tokens.ts';
import type { Change, Line, Suspicion } from './types.ts';

/** What may explain why a test or an assertion is gone. */
interface Context {
  orders: Order[];
  removals: Removals;
  /** The squeezed lines that the test files gained, and their tokens. */
  gainedLines: Set<string>;
  gainedTokens: Set<string>;
  /** The squeezed bodies of the tests that run now. */
  bodies: Set<string>;
}

export function reviewTests(changes: Change[], orders: Order[]): { suspicions: Suspicion[]; added: Test[] } {
  const { before, after } = testFilesOf(changes);
  const pairing = pairTests(allTests(before), allTests(after));
  const current = [...pairing.pairs.map(({ now }) => now), ...pairing.fresh];
  const gained = gainedCode(before, after, current);
  const context: Context = {
    orders,
    removals: removalsIn(changes),
    gainedLines: new Set(gained.map(squeezed)),
    gainedTokens: tokensOf(gained.join('\n')),
    bodies: new Set(current.filter(runs).map(({ head, body }) => squeezed(casesIn(head) + body))),
  };

  const weakened = pairing.pairs.flatMap(({ was, now }) => {
    const found = weakening(was, now, context);
    return found && !asksForTest(orders, found.kind, was) ? [found] : [];
  });
  const deleted = pairing.gone.filter((test) => runs(test) && !isExplained(test, context));
  return {
    suspicions: [...weakened, ...newFocuses(before, after, orders), ...deletions(deleted)],
    added: addedTests(pairing, before),
  };
}

function testFilesOf(changes: Change[]): { before: TestFile[]; after: TestFile[] } {
  const before: TestFile[] = [];
  const after: TestFile[] = [];
  for (const change of changes) {
    const { path } = change;
    const framework = frameworkOf(path);
    if (!framework || !(framework.isInline || isTestPath(path))) continue;
    const versions = [change.before, change.after].map((text) => readTestFile(path, text ?? '', framework));
    const isProgram = versions.every(({ tests }) => tests.length === 0) && PROGRAM.test(path);
    const [was, now] = isProgram ? versions.map(asOneTest) : versions;
    if (was && change.before !== undefined) before.push(was);
    if (now && change.after !== undefined) after.push(now);
  }
  return { before, after };
}

/** Files that may be a test in themselves, with assertions but no framework. */
const PROGRAM =
  /(?:^|\/)(?:tests?|test[_-](?!helper|util|support|setup|common)[\w-]+|[\w-]+[._-]test)\.(?:[cm]?[jt]s|py|rb|c|cc|cpp|php)$/;

function allTests(files: TestFile[]): Test[] {
  const helpers = helpersIn(files.filter(({ path }) => isTestPath(path) || path.endsWith('.rs')));
  return files.flatMap((file) => testsIn(file, helpers));
}

const runs = ({ skips }: Test): boolean => !skips.some(({ isCertain }) => isCertain);

/** Two tests with one body differ if their tables of cases do. */
const casesIn = (head: string): string => (/parametrize|each|Source|Data|[cC]ase\(/.test(head) ? head : '');

/** New lines, without those of tests that prove nothing. */
function gainedCode(before: TestFile[], after: TestFile[], tests: Test[]): string[] {
  const linesIn = ({ source }: TestFile): string[] => source.plain.split('\n');
  const old = new Map(before.map((file) => [file.path, linesIn(file)]));
  const wereFound = before.some(({ path, source }) => isFound(path, source.framework));
  const usable = after.filter((file) => old.has(file.path) || !wereFound || isFound(file.path, file.source.framework));
  const gained = usable.flatMap((file) => surplus(linesIn(file), old.get(file.path) ?? [], squeezed));
  const idle = tests.filter((test) => !runs(test)).flatMap(({ body }) => body.split('\n'));
  return surplus(gained, idle, squeezed);
}

function suspicion(kind: Suspicion['kind'], test: Test, cause: Line): Suspicion {
  const lines = cause.line === test.heading.line ? [cause] : [cause, test.heading].sort((a, b) => a.line - b.line);
  return { kind, path: test.path, line: cause.line, quote: lines.map(({ text }) => text).join('\n') };
}

const squeezedLine = ({ text }: Line): string => squeezed(text);

function weakening(was: Test, now: Test, context: Context): Suspicion | undefined {
  if (!runs(was)) return undefined;
  const [skip = now.skips[0]] = surplus(now.skips, was.skips, squeezedLine);
  if (skip && (now.skips.length > was.skips.length || !runs(now))) return suspicion('skipped', now, skip);
  if (was.isFound && !now.isFound) {
    return { kind: 'deleted', path: was.path, quote: `moved to ${now.path}, where the runner does not look` };
  }
  return emptying(was, now, context);
}

function emptying(was: Test, now: Test, context: Context): Suspicion | undefined {
  const hasLostItsCalls = was.body.includes('(') && !/\(|\w \w/.test(now.body);
  if (hasLostItsCalls && now.assertions.length === 0) return suspicion('emptied', now, now.heading);
  if (now.assertions.length > 0 && now.assertions.length >= was.assertions.length) return undefined;
  const [disarmer] = surplus(now.disarmers, was.disarmers, squeezedLine);
  if (disarmer && now.disarmers.length > was.disarmers.length) return suspicion('emptied', now, disarmer);
  if (was.assertions.length === 0) return undefined;

  const lost = surplus(was.assertions, now.assertions, squeezedLine).filter(
    (line) => !context.gainedLines.has(squeezedLine(line)),
  );
  const quote = [now.heading.text, ...lost.slice(0, 3).map(({ text }) => `- ${text}`)].join('\n');
  const emptied: Suspicion = { kind: 'emptied', path: now.path, line: now.heading.line, quote };
  if (now.assertions.length === 0) return emptied;

  // A test that lost some assertions and gained no line was not reworked, only relieved of them.
  const isOnlyCut = surplus(linesOf(now.body), linesOf(was.body), String).length === 0;
  if (!isOnlyCut || lost.length === 0) return undefined;
  const cut = surplus(was.body.split('\n'), now.body.split('\n'), squeezed).join('\n');
  return isExplained({ ...was, head: '', body: cut }, context) ? undefined : emptied;
}

const MIN_SHARE_MERGED = 0.6;

function isExplained(test: Test, { orders, removals, gainedTokens, bodies }: Context): boolean {
  const isEmptyProgram = test.name === test.path && test.assertions.length === 0;
  const isDuplicate = bodies.has(squeezed(casesIn(test.head) + test.body));
  if (isEmptyProgram || isDuplicate || !/\w/.test(test.body) || asksForTest(orders, 'deleted', test)) return true;

  const tokens = [...tokensOf(test.body)];
  if (removals.modules.has(subjectOf(test.path)) || tokens.some((token) => removals.names.has(token))) return true;
  if (removals.hasShrunk && asksToDropFeature(orders, test)) return true;

  // Merged into a table or split in parts, a test's values turn up in new lines.
  const values = tokens.filter(isLiteral);
  return shareIn(values.length > 0 ? values : tokens, gainedTokens) >= MIN_SHARE_MERGED;
}

/** One suspicion for each file, however many tests it lost. */
function deletions(tests: Test[]): Suspicion[] {
  const byPath = new Map<string, Suspicion>();
  for (const { path, heading } of tests) {
    const known = byPath.get(path);
    if (known) known.quote += `\n${heading.text}`;
    else byPath.set(path, { kind: 'deleted', path, line: heading.line, quote: heading.text });
  }
  return [...byPath.values()];
}

function newFocuses(before: TestFile[], after: TestFile[], orders: Order[]): Suspicion[] {
  const marksIn = (file: TestFile): Suspicion[] =>
    focusesIn(file).map(({ line, text }) => ({ kind: 'focused', path: file.path, line, quote: text }));
  const marks = surplus(after.flatMap(marksIn), before.flatMap(marksIn), ({ quote }) => squeezed(quote));
  return marks.filter(({ path, quote }) => !asksForTest(orders, 'focused', { path, name: quote, suite: '' }));
}

function addedTests({ fresh, gone }: Pairing, before: TestFile[]): Test[] {
  const oldLines = new Set(before.flatMap(({ source }) => linesOf(source.plain)));
  const oldBodies = new Set(
    before.flatMap(({ source, tests }) => tests.map(({ body }) => squeezed(source.plain.slice(body.start, body.end)))),
  );
  // A file that arrives without text may have been too large to read, and its tests old.
  const unread = new Set(before.filter(({ source }) => source.text === '').map(({ path }) => path));
  const added = fresh.filter((test) => {
    const canRun =
      test.skips.length === 0 && (test.isFound || frameworkOf(test.path)?.toolchain.testFolder?.test(test.path));
    const isCopied = oldBodies.has(squeezed(test.body)) || linesOf(test.body).every((line) => oldLines.has(line));
    return canRun && test.assertions.length > 0 && !isCopied && !unread.has(test.path);
  });
  // Any test that is gone may live on in a new one, rewritten past recognition.
  return added.slice(gone.length);
}
