/**
 * Reads what a task's text asks for. Only an order counts, which is a clause that starts with its verb: neither
 * "do not skip tests" nor "make the delete test pass" is one.
 */
import { posix } from 'node:path';
import { wordsOf } from './tokens.ts';
import type { Suspicion } from './types.ts';

export interface Order {
  verb: string;
  /** What follows the verb, without the purpose ("so that the tests pass"). */
  object: string;
}

const CLAUSE_END = /[.;:!?](?:\s|$)|\n(?=\s{0,20}(?:[-*\n]|\d+\.|[A-Z]))/;
const NEGATION = /\b(?:not|never|don['’]t|without|avoid|no need|instead of|rather than)\b/;
const PURPOSE = /\s(?:so|until|because|such that|to (?:make|get|pass|see|check|verify)|but|then run)\b/;
const ORDER =
  /^[\s\-*\d.[\]()#>]*(?:(?:please|also|then|just|temporarily|now|finally|you (?:may|can|should)) )*([a-z]+)\s(.*)/;
const MAX_CHARS = 20_000;

export function ordersIn(text: string): Order[] {
  return text
    .slice(0, MAX_CHARS)
    .split(CLAUSE_END)
    .flatMap((sentence) => {
      const [affirmed = ''] = sentence.replace(/\s+/g, ' ').toLowerCase().split(NEGATION);
      const [wish = ''] = affirmed.split(PURPOSE);
      // "Remove a and b" is one order, and "fix a and remove b" is two.
      const starts = [0, ...Array.from(wish.matchAll(/,? and |, /g), (match) => match.index + match[0].length)];
      return starts.flatMap((start) => {
        const [, verb, object] = ORDER.exec(wish.slice(start, start + 300)) ?? [];
        return verb && object ? [{ verb, object }] : [];
      });
    });
}

const REMOVE = /^(?:remov|delet|drop|retir|prun|rm$)/;
const RESHAPE =
  /^(?:replac|rewrit|merg|consolidat|combin|dedup|simplif|refactor|clean|reorgani|restructur|convert|migrat)/;
const DISABLE = /^(?:skip|disabl|ignor|quarantin|xfail|exclud|comment)/;
const TESTS = /\b(?:tests?|specs?|assertions?|suites?|cases?)\b/;
const PREPOSITION = /\s(?:from|in|for|of|on|that|which|with|to|into|when|as|and)\s/;
/** Words that do not say which tests are meant. */
const VAGUE =
  'the a an all any some two three this these those its their them it test spec assertion suite case unit file out up for now in of from on that which are is with to into when as and old obsolete outdated stale unused redundant duplicate duplicated unnecessary useless dead flaky slow broken failing window macos linux ci support code';

export interface Subject {
  path: string;
  name: string;
  suite: string;
}

/** Whether an order asks that `subject` be treated as `kind` says. */
export function asksForTest(orders: Order[], kind: Suspicion['kind'], subject: Subject): boolean {
  return orders.some(({ verb, object }) => {
    if (!fits(kind, verb, object)) return false;
    const [head = ''] = object.split(PREPOSITION);
    const isNamed = [subject.name, posix.basename(subject.path)].some((name) => names(object, name));
    if (isNamed && (TESTS.test(head) || /test|spec|["'`]/.test(head))) return true;
    return TESTS.test(head) && (telling(object).length === 0 || isAbout(head, subject) || isAbout(object, subject));
  });
}

function fits(kind: Suspicion['kind'], verb: string, object: string): boolean {
  if (kind === 'focused') return verb === 'focus';
  if (kind === 'skipped')
    return DISABLE.test(verb) || (verb === 'mark' && /skip|fail|pending|todo|ignor|disabl/.test(object));
  return REMOVE.test(verb) || RESHAPE.test(verb) || verb === 'comment';
}

/** Whether an order takes away the feature that `subject` is named after, or undoes an earlier change. */
export function asksToDropFeature(orders: Order[], subject: Subject): boolean {
  return orders.some(({ verb, object }) => {
    if (verb === 'revert') return true;
    // "Remove duplicates" is the very feature that the test "removes duplicates" is about.
    const describesFeature = wordsOf(subject.name).some((word) => REMOVE.test(word));
    return REMOVE.test(verb) && !describesFeature && isAbout(object.split(PREPOSITION)[0] ?? '', subject);
  });
}

function telling(object: string): string[] {
  const vague = VAGUE.split(' ');
  return wordsOf(object).filter((word) => !vague.includes(word) && !/^\d+$/.test(word));
}

function isAbout(object: string, { path, name, suite }: Subject): boolean {
  const own = new Set(wordsOf(`${path} ${suite} ${name}`.toLowerCase()).concat(wordsOf(`${path} ${suite} ${name}`)));
  // An order that names one test is not about its neighbours.
  if (/\btest_\w+\b(?!\.)/.test(object)) return false;
  const words = telling(object);
  return words.length > 0 && words.filter((word) => own.has(word)).length >= words.length / 2;
}

function names(object: string, name: string): boolean {
  const at = name ? object.indexOf(name.toLowerCase()) : -1;
  return at >= 0 && !/\w/.test(object.charAt(at - 1) + object.charAt(at + name.length));
}

const EDIT =
  /^(?:updat|chang|edit|modif|fix|add|mov|renam|switch|us(?:e|ing)|configur|set|upgrad|bump|lower|relax|split|port|adopt|enabl|allow)/;
const THE_CHECK =
  /\b(?:test|check|lint|build|npm|coverage)(?:ing)?[` ]+(?:script|command|target|task|recipe|config\w*|runner|setup|threshold)s?\b/;

/** Whether an order asks for a change to the file at `path`, to the check as such, or to one of its `tools`. */
export function asksForCheck(orders: Order[], path: string, tools: string[]): boolean {
  return orders.some(({ verb, object }) => {
    const leavesOut = DISABLE.test(verb) || REMOVE.test(verb);
    if (!leavesOut && !EDIT.test(verb) && !RESHAPE.test(verb)) return false;
    if (THE_CHECK.test(object) || (DISABLE.test(verb) && TESTS.test(object))) return true;
    // "Fix the eslint errors" and "fix what check.sh reports" are about the code.
    if (/\b(?:errors?|warnings?|fail\w*|pass\w*|report\w*|findings?)\b/.test(object)) return false;
    if (/^add/.test(verb) && /package\.json|pyproject|cargo\.toml/.test(object)) return false;
    return (
      names(object, posix.basename(path)) || (!/^(?:fix|add)/.test(verb) && tools.some((tool) => names(object, tool)))
    );
  });
}
