/** Whether a commit or a task is about a roadmap item. */
import { type Item, plainText } from '../markdown/index.ts';
import { termsOf } from '../words/index.ts';

const VERBS =
  'add added implement implemented finish finished complete completed close closes resolve resolves ship create build support';
const HEDGED =
  /\b(wip|revert|start(ed)?|begin|part(ial(ly)?)?|draft|prepare|towards?|plan|initial|stub|not|don't|fixup|squash)\b/i;
const TICKET = /\b[A-Z][A-Z0-9]+-\d+\b/g;

function essenceOf(text: string): string[] {
  const verbs = termsOf(VERBS);
  const bare = plainText(text).replace(/^(feat|fix|chore|perf|refactor)(\(.*?\))?!?:|\(#\d+\)|\[[A-Z]+-\d+\]/g, '');
  // Search terms leave these out, and they can be the whole difference between two items.
  const exact = bare
    .replace(/\b(to|from|on|off|before|after)\b/gi, '$1ward')
    .replace(/(?<=\w)#/g, 'sharp')
    .replaceAll('++', 'pp');
  return termsOf(exact).filter((term) => !verbs.includes(term));
}

export const isSameWork = (a: string, b: string): boolean =>
  essenceOf(a).length > 0 && essenceOf(a).join() === essenceOf(b).join();

/** The one open item that `subject` names word for word, or whose ticket it closes. */
export function clearlyNamed(subject: string, items: Item[]): Item | undefined {
  const closed: string[] =
    /\b(?:closes|fixes|resolves|completes):? (?:[A-Z\d]+-\d+(?:,? (?:and )?)?)+/i.exec(subject)?.[0].match(TICKET) ??
    [];
  const titleOf = (text: string): string => /^\*\*(.+?)\*\*/.exec(text)?.[1] ?? text.replace(/\s+\(.*\)$/, '');
  const isNamed = ({ text }: Item): boolean =>
    [text, titleOf(text)].some(
      (title) => isSameWork(subject, title) && (essenceOf(title).length > 1 || plainText(title) === subject),
    ) || Boolean(text.match(TICKET)?.some((ticket) => closed.includes(ticket)));
  // An item with open items below it is a goal of its own.
  const [match, another] = items.filter((item) => isNamed(item) && !items.some(({ parent }) => parent === item));
  return another || (HEDGED.test(subject) && !HEDGED.test(match?.text ?? '')) ? undefined : match;
}

export const sharesWords = (a: string, b: string): boolean => essenceOf(a).some((term) => essenceOf(b).includes(term));

export function seemsToFinish(subject: string, { text }: Item): boolean {
  const said = essenceOf(subject);
  const wanted = [...new Set(essenceOf(text))];
  const shared = wanted.filter((term) => said.includes(term)).length;
  return shared >= 2 && shared >= wanted.length * 0.66 && !HEDGED.test(subject);
}
