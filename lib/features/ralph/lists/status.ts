/** The words that lists use for a task's state. */
import { redact } from '../../../redact.ts';
import { oneLine } from '../../../text.ts';
import type { State } from './entry.ts';

const WORDS: [State, RegExp][] = [
  [
    'done',
    /^(?:done|completed?|finished|implemented|pass(?:ed|es|ing)?|closed|resolved|fixed|merged|shipped|verified|true|已?完成|完了|완료)(?![\p{L}\d])/iu,
  ],
  [
    'skipped',
    /^(?:skip(?:ped)?|cancell?ed|deferred|postponed|dropped|abandoned|obsolete|superseded|removed|rejected|won['’]?t[ _-]?(?:do|fix)|not[ _-]planned|out[ _-]of[ _-]scope|on[ _-]hold|n\/a|已取消)(?![\p{L}\d])/iu,
  ],
  [
    'open',
    /^(?:pending|to[ _-]?do|open|new|ready|planned|draft|backlog|queued|not[ _-](?:started|done|implemented)|incomplete|in[ _-]?progress|doing|wip|active|started|partial|(?:in[ _-]|needs[ _-])?review|blocked|fail(?:ed|ing)?|false|未开始|待开始|进行中|未完成)(?![\p{L}\d])/iu,
  ],
];

/** The known word that `text` starts with. */
export function statusIn(text: string): { word: string; state: State } | undefined {
  for (const [state, pattern] of WORDS) {
    const word = pattern.exec(text)?.[0];
    if (word) return { word, state };
  }
  return undefined;
}

/** The word to put in place of `current`: the file's own for that state, else a usual one in the same case. */
export function statusWord(ticked: boolean, current: string, wordsInFile: string[]): string {
  if (/^(true|false)$/i.test(current)) return inCaseOf(current, String(ticked));
  const fits = ticked
    ? /^(?!true)/i
    : /^(pending|to.?do|open|new|ready|planned|backlog|not.started|incomplete|[未待])/i;
  const state = ticked ? 'done' : 'open';
  const own = wordsInFile.find((word) => statusIn(word)?.state === state && fits.test(word));
  if (own) return own;
  if (!ticked) return inCaseOf(current, 'pending');
  // The tools that write `in_progress` and `not_started` know "completed", and not "done".
  return inCaseOf(current, wordsInFile.some((word) => word.includes('_')) ? 'completed' : 'done');
}

function inCaseOf(model: string, word: string): string {
  if (model === model.toLowerCase()) return word;
  if (model === model.toUpperCase()) return word.toUpperCase();
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** For a warning. A secret that is cut in half would not be recognised, so it is masked first. */
export const quoted = (text: string): string => `"${oneLine(redact(text), 50)}"`;

export const unknownStatus = (status: string): string =>
  `The status ${quoted(status)} is unknown, and does not count as done`;
