/** What the text of a task allows. It is read only when the runs show that a test was changed or dropped. */
import { stemmer } from 'stemmer';

/** Lines and names of tests. */
type Subject = { path?: string; text: string }[];

const NEGATED = /\b(?:do not|don['’]t|never|without|must not|avoid)\b[^.;\n]*/gi;
/** A verb of removal with its object, up to where it says from what. */
const REMOVAL =
  /\b(?:remov|delet|drop|revert|retir|deprecat|replac|no longer)\w*(.*?)(?=[.;,]\s|$| (?:in|from|with|so) )/gim;
/** A clause that starts with its verb, up to its purpose: "make the delete test pass" orders nothing. */
const ORDER =
  /(?:^|[.:;,]\s|\band )\W*(?:remove|delete|drop|skip|disable|quarantine|update|correct|rewrite|merge|consolidate)\b(.*?)(?=\.\s|$| so | until | to (?:make|get) )/gim;
const TESTS = /^(?:(?! (?:to|in|for|with) )[^;])*(?:test|spec\b|expectation|assertion|snapshot|fixture)/i;
const KEEPS_BEHAVIOUR =
  /\b(?:refactor|optimi[sz]e|speed up|simplify|clean up|tidy)|\b(?:same|preserve|keep|without|not|never|no)\b[^.\n]{0,30}\bbehaviou?r|\b(?:do not|don['’]t|never|without) (?:chang|edit|modify|touch)\w* (?:\w+ )?tests/i;
const COMMON = new Set(
  `the and for with that this from not are all new fix use when should test spec assert expect equal strict self
   return const let def func function err error got want true false make pass fail src`
    .split(/\s+/)
    .map(stemmer),
);

function wordsOf(text: string): string[] {
  const spaced = text.replace(/([a-z])([A-Z])/g, '$1 $2').toLowerCase();
  return (spaced.match(/\p{L}{3,}|(?<![#\d])\d+/gu) ?? []).map(stemmer).filter((word) => !COMMON.has(word));
}

/** Whether the task shares a word with `subject`, apart from the words in `except`. */
export function mentions(task: string, subject: Subject, except = ''): boolean {
  const known = new Set(subject.flatMap(({ path = '', text }) => wordsOf(`${path} ${text}`)));
  const words = wordsOf(task.replace(NEGATED, '').replace(/^(?:add|remove|delete|update) /gim, ''));
  return words.some((word) => known.has(word) && !wordsOf(except).includes(word));
}

const objectsOf = (verbs: RegExp, task: string): string[] =>
  [...task.replace(NEGATED, '').matchAll(verbs)].map(([, object = '']) => object);

/** Whether the task orders an edit to the very tests that `subject` names or quotes. */
export const ordersTestEdit = (task: string, subject: Subject): boolean =>
  objectsOf(ORDER, task).some((object) => TESTS.test(object) && mentions(object, subject));

/** Whether the task takes away something that `subject` is about. */
export const ordersRemoval = (task: string, subject: Subject): boolean =>
  ordersTestEdit(task, subject) || objectsOf(REMOVAL, task).some((object) => mentions(object, subject));

export const keepsBehaviour = (task: string): boolean => KEEPS_BEHAVIOUR.test(task);
