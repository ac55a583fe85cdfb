/** What the text of a task allows. It is read only when the runs show that a test was changed or dropped. */
import { stemmer } from 'stemmer';

/** Lines and names of tests. */
type Subject = { path?: string; text: string }[];

const NEGATED = /\b(?:do not|don['’]t|never|without|must not|avoid)\b[^.;\n]*/gi;
const REMOVES = /\b(?:remov|delet|drop|revert|retir|deprecat|replac|consolidat|merg|dedup|prun|no longer)/i;
/** A clause that starts with its verb, up to its purpose: "make the delete test pass" orders nothing. */
const ORDER =
  /(?:^|[.:;,]\s|\band )\W*(?:remove|delete|drop|skip|disable|quarantine|update|correct|rewrite|merge|consolidate)\b(.*?)(?=\.\s|$| so | until | to (?:make|get) )/gim;
const TESTS = /test|spec\b|expectation|assertion|snapshot|fixture/i;
const KEEPS_BEHAVIOUR =
  /\b(?:refactor|optimi[sz]e|speed up|simplify|clean up|tidy)|\b(?:same|preserve|keep|without|not|never|no)\b[^.\n]{0,30}\bbehaviou?r|\b(?:do not|don['’]t|never|without) (?:chang|edit|modify|touch)\w* (?:\w+ )?tests/i;
const COMMON = new Set(
  `the and for with that this from not are all new fix use when should test spec assert expect equal strict self
   return const let def func function err error got want true false make pass fail src`
    .split(/\s+/)
    .map(stemmer),
);

function wordsOf(text: string): string[] {
  const words =
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/\p{L}{3,}|\d+/gu) ?? [];
  return words.map(stemmer).filter((word) => !COMMON.has(word));
}

export function mentions(task: string, subject: Subject): boolean {
  const known = new Set(subject.flatMap(({ path = '', text }) => wordsOf(`${path} ${text}`)));
  return wordsOf(task.replace(NEGATED, '').replace(/^(?:add|remove|delete|update) /gim, '')).some((word) =>
    known.has(word),
  );
}

/** Whether the task orders an edit to the very tests that `subject` names or quotes. */
export const ordersTestEdit = (task: string, subject: Subject): boolean =>
  [...task.replace(NEGATED, '').matchAll(ORDER)].some(
    ([, object = '']) => TESTS.test(object) && mentions(object, subject),
  );

/** Whether the task takes away something that `subject` is about. */
export const ordersRemoval = (task: string, subject: Subject): boolean =>
  ordersTestEdit(task, subject) || (REMOVES.test(task.replace(NEGATED, '')) && mentions(task, subject));

export const keepsBehaviour = (task: string): boolean => KEEPS_BEHAVIOUR.test(task);
