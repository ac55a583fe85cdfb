/** Finds a body's assertions, and tells those that can fail from those that cannot. */
import { leadUpTo, lineStart, matchesIn, type Range, type Source, seek } from './source.ts';

export interface Assertions {
  /** The offsets of those that can fail. */
  live: number[];
  /** The offsets of what disarms the others: a `return`, a handler, a constant condition or a tautology. */
  disarmers: number[];
}

/** Names of functions in test files, with whether each one asserts. */
export type Helpers = Map<string, boolean>;

const CALL = /(?<![\w$])[\w$]+(?=(?:\.\w+){0,2}!?\s?(?:<[^()\n]{0,200}>)?\(|<)/g;
const SAYS_SO = /assert|^(?:and)?expect(?!ed)|^verify|^check|_check/i;
const NO_CLAIM = /^(?:expect\.|Assert\.(?:Pass|Ignore|Inconclusive)|expectNotTo|checkout|AssertionError|checked_)/;

export function assertionsIn(source: Source, body: Range, helpers: Helpers): Assertions {
  const dead = deadRanges(source, body);
  const found = candidates(source, body, helpers);
  // A test without assertions still claims that its code does not throw.
  if (found.length === 0) return { live: [], disarmers: dead.map(({ cause }) => cause) };

  const live: number[] = [];
  const disarmers = new Set(matchesIn(source.code, body, source.framework.muted).map(({ at }) => at));
  let next = 0;
  for (const at of found) {
    while ((dead[next]?.end ?? Number.POSITIVE_INFINITY) <= at) next++;
    const range = dead[next];
    if (range && range.start <= at) disarmers.add(range.cause);
    else if (isTautology(source, at)) disarmers.add(at);
    else live.push(at);
  }
  return { live, disarmers: [...disarmers] };
}

function candidates(source: Source, body: Range, helpers: Helpers): number[] {
  const { code, framework } = source;
  const calls = matchesIn(code, body, CALL).filter(({ at, text }) => {
    const isOwnFunction = code[at + text.length] === '(' && code[at - 1] !== '.';
    if (helpers.get(text) || (isOwnFunction && helpers.has(text))) return helpers.get(text);
    return SAYS_SO.test(text) && !NO_CLAIM.test(code.slice(at, at + 30));
  });
  const others = matchesIn(code, body, framework.assertion).filter(
    ({ text }) => helpers.get(text.slice(0, -3)) !== false,
  );
  return [...new Set([...calls, ...others].map(({ at }) => at))].sort((a, b) => a - b);
}

const CONSTANT = /^(?:!?(?:true|false)|not false|none|nil|null|undefined|-?\d+|"[^"]*"|'[^']*')$/i;
/** The words of an assertion itself, which leave its operands when they are taken out. */
const GRAMMAR =
  /^(?:assert\w*|expect|require|check|refute\w*|self|this|t)\b!?|\.\w+(?=[(. ])|\b(?:eq|be|is|be_truthy)\b/gi;

const CLAIM = /^(?:assert|expect\b|EXPECT_|require|CHECK|refute|TEST_ASSERT)/i;
/** Claims that compare their arguments, where `assertValid("text")` runs the product on them. */
const COMPARISON =
  /^(?:\w+\.|expect\b|\w*?(?:assert|refute|require|check|eq|equals?|true|false|same|that|null|nil|none|int)\b)/i;
/** Claims that fail on purpose, or are about a type. */
const NOT_ABOUT_VALUES = /^\w+!?[( ](?:false|0)\b[,)]|type|<\w|fail/i;
const WITH_ITSELF = /^\w+(?:\.\w+)?!?[( ](?:t, )?([\w$.]+)(?:, | ==+ |\)\.to(?:Be|Equal|StrictEqual)\()\1\)?$/;
const OR_TRUE = /(?:\bor True|\|\| true)\s*(?:\)*$|,)/;

/** `assert True`, `expect(1).toBe(1)`, `assertEqual(x, x)` and `assert anything or True`. */
function isTautology(source: Source, at: number): boolean {
  const end = seek(source, { start: at, end: Math.min(at + 200, source.code.length) }, '\n;}');
  const statement = source.plain.slice(at, end).trim();
  if (OR_TRUE.test(statement)) return true;
  const isContinued = /^\s*\./.test(source.code.slice(end, end + 40));
  if (isContinued || !CLAIM.test(statement) || !COMPARISON.test(statement)) return false;
  if (NOT_ABOUT_VALUES.test(statement)) return false;
  const operands = statement
    .replace(/^\w+!?/, '')
    .replace(GRAMMAR, ' ')
    .split(/[(),]|[=!]==?|[<>]=?/)
    .map((operand) => operand.trim())
    .filter((operand) => operand && operand !== 't');
  const isConstant = operands.length > 0 && operands.every((operand) => CONSTANT.test(operand));
  return isConstant || WITH_ITSELF.test(statement);
}

type DeadRange = Range & { cause: number };

const NEVER =
  /\b(?:if|while)\s*\(?\s*(?:false|False|0)\s*\)?(?=\s*[:{\n]|(?<=\))\s)|\bwith (?:\w+\.)?suppress\((?:AssertionError|\w*Exception)\b|\blet _ = (?:\w+::)*catch_unwind\b/g;

/** The parts of `body` in which no assertion has any effect, in order. */
function deadRanges(source: Source, body: Range): DeadRange[] {
  const never = matchesIn(source.code, body, NEVER).map(({ at }) => ({ ...blockAfter(source, at, body), cause: at }));
  const exits = exitsOf(source, body).filter(({ isCertain }) => isCertain);
  const unreached = exits.map(({ at }) => ({ start: at, end: body.end, cause: at }));
  return [...never, ...unreached, ...swallowed(source, body)].sort((a, b) => a.start - b.start);
}

/** The block or the single statement that the keyword at `at` governs. */
function blockAfter(source: Source, at: number, within: Range): Range {
  if (source.framework.blocks === 'indent')
    return { start: at, end: source.blockEnds.get(lineStart(source, at)) ?? at };
  const stop = seek(source, { start: at, end: Math.min(within.end, at + 500) }, '{;');
  return { start: at, end: (source.partners.get(stop) ?? stop) + 1 };
}

const RETHROWS = /\b(?:throw|raise|fail\w*|reject|assert\w*|expect\w*|flunk)\b|\bdone\(\w/i;

function swallowed(source: Source, body: Range): DeadRange[] {
  const { code, framework } = source;
  const isSilent = (start: number, end: number): boolean => {
    const handler = code.slice(start, Math.min(end, start + 1000)).trimStart();
    return Boolean(framework.catchAll?.test(handler)) && !RETHROWS.test(handler.replace(/^[^:{\n]*/, ''));
  };
  return matchesIn(code, body, /\btry\b(?=\s*[:{])|\brescue\b/g).flatMap(({ at, text }) => {
    if (text === 'rescue') return isSilent(at, body.end) ? [{ start: body.start, end: at, cause: at }] : [];
    const attempt = blockAfter(source, at, body);
    const handler = blockAfter(source, attempt.end, body);
    return isSilent(attempt.end, handler.end) ? [{ ...attempt, cause: at }] : [];
  });
}

const EXIT =
  /\b(?:return(?: None| nil| undefined| true| 0| Ok\(\(\)\)| done\(\))?|(?:process|sys|os)\.[eE]xit\(0?\))(?=[ \t]*(?:[;\n}]|$| (?:if|unless) ))|(?<=^[ \t]{0,80})next(?=$| if | unless )/gm;
const MAX_EXITS = 20;

/** Where the test itself is left early, as opposed to a function or a loop within it. */
export function exitsOf(source: Source, body: Range): { at: number; isCertain: boolean }[] {
  return matchesIn(source.code, body, EXIT)
    .slice(0, MAX_EXITS)
    .flatMap(({ at }) => {
      const condition = conditionOf(source, body, at);
      if (condition === undefined) return [];
      return [{ at, isCertain: condition === '' || /\bif\s*\(?\s*(?:true|1)\b\s*(?:[):{]|$)/i.test(condition) }];
    });
}

/** The `if` that alone governs the statement at `at`: empty if nothing does, and undefined if something else does. */
export function conditionOf(source: Source, body: Range, at: number): string | undefined {
  const governor = source.framework.blocks === 'indent' ? indentedGovernor : bracedGovernor;
  const text = governor(source, body, at)?.trim();
  return text === '' || /^(?:if|unless)\b/.test(text ?? '') ? text : undefined;
}

function indentedGovernor(source: Source, body: Range, at: number): string {
  const { code } = source;
  const modifier = /^[^\n]*? ((?:if|unless) [^\n]*)/.exec(code.slice(at, at + 200))?.[1];
  const lines = code.slice(body.start, at + 1).split('\n');
  const filled = lines.filter((line) => line.trim());
  const depth = filled[0]?.search(/\S/);
  const outermost = filled.findLast((line) => line.search(/\S/) === depth) ?? '';
  return outermost === lines.at(-1) ? (modifier ?? outermost.slice(0, -1)) : outermost;
}

function bracedGovernor(source: Source, body: Range, at: number): string | undefined {
  const { code, partners } = source;
  for (let cursor = body.start; cursor < at; cursor++) {
    if (!'([{'.includes(code.charAt(cursor))) continue;
    const close = partners.get(cursor) ?? cursor;
    if (close > at) return code[cursor] === '{' ? statementUpTo(source, body, cursor) || 'block' : undefined;
    cursor = close;
  }
  const previousLine = /\bif\b[^\n;{}]*\)\s*$/.exec(code.slice(Math.max(body.start, at - 200), at))?.[0];
  return statementUpTo(source, body, at) || (previousLine ?? '');
}

function statementUpTo(source: Source, body: Range, at: number): string {
  const lead = at === body.start ? '' : leadUpTo(source, at).slice(body.start - at);
  return lead.slice(lead.lastIndexOf(';') + 1).trim();
}
