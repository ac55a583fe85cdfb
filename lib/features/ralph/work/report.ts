/** Reads a worker's last words. A "not done" is believed in any form, and a "done" only counts as a claim. */
import { oneLine } from '../../../text.ts';

export interface Report {
  /** Whether it ends with the line that says "done". */
  claimsDone: boolean;
  /** The words in which it says that it is not done, or asks a question. */
  objection?: string;
}

const CLOSING_LINE = /^[^\w\n]*RALPH[^\w\n]+(DONE|NOT[ _-]DONE|BLOCKED)\b.*$/gim;

const WE = String.raw`(?:\b(?:I|we)(?:'m|'ve|'re| am| are| was| were| have)?|^\W*)\s*(?:still |therefore |simply )?`;
const UNABLE = "(?:could ?n[o']t|can ?n[o']t|can't|unable to|(?:not|wasn't|weren't) able to|failed to)";
const DID_NOT = "(?:did ?n[o']t|have ?n[o']t|not|won't|will not)";
const FINISH = '(?:do|done|complete|finish|implement|start|attempt|solve|fix)(?:e?d)?';
const THE_TASK = String.raw`(?:(?:the|this|that|my) (?:\w+ )?(?:task|story|work|job)\b|task \w|anything\b(?! (?:else|beyond|outside))|(?:it|this)\s*(?:[.,:;!]|$|yet|because))`;

/** These speak of the task as a whole, so they outweigh a closing line that says "done". */
const ADMISSIONS = [
  new RegExp(`${WE}(?:${UNABLE}|${DID_NOT}) (?:yet |actually |fully |been able to )?${FINISH} ${THE_TASK}`, 'i'),
  /\b(?:task|story|work|implementation)(?: [\w.-]+)? (?:is|was|remains) (?:still )?(?:not (?:yet |fully )?(?:done|complete|finished|implemented)|incomplete|unfinished|blocked|only part)/i,
  /\b(?:task|story|work|implementation) (?:isn't|wasn't) (?:done|complete|finished)/i,
  /^\W*(?:status\W+)?(?:not (?:done|finished|completed?)|incomplete|unfinished|blocked)\b\W*(?:$|[:.,;–—-](?!\W*(?:none|nothing|0)\b)|by|on|because|yet)/i,
];
const HINTS = [
  new RegExp(`${WE}${UNABLE} (?:${FINISH}|proceed|continue|get|make|add|write|create)\\b`, 'i'),
  new RegExp(`${WE}(?:blocked|stuck|gave up|giving up|ran out of|${DID_NOT} (?:finish|manage|get to))`, 'i'),
  /\b(?:please (?:clarify|confirm|advise|specify|tell me)|I need (?:more (?:information|details|context)|clarification|you to|to know)|let me know which)/i,
];
const OFFER = /\b(?:anything else|(?:any )?(?:other|further) (?:questions|changes)|also|as well|too\?)/i;

export function readReport(report = ''): Report {
  const text = report
    .replace(/```[\s\S]*?```/g, (code) => code.match(CLOSING_LINE)?.join('\n') ?? '')
    .replaceAll('’', "'");
  const closing = [...text.matchAll(CLOSING_LINE)].at(-1);
  const claimsDone = closing?.[1]?.toUpperCase() === 'DONE';
  if (closing && !claimsDone) return { claimsDone, objection: oneLine(text.slice(closing.index), 500) };

  const prose = text.replace(/`[^`\n]*`/g, 'code').replace(/[*_]/g, '');
  const sentences = prose.split(/(?<=[.?!])\s+|(?<=？)|\n/).filter((sentence) => /\p{L}/u.test(sentence));
  const patterns = claimsDone ? ADMISSIONS : [...ADMISSIONS, ...HINTS];
  const admission = sentences.find((sentence) => patterns.some((pattern) => pattern.test(sentence)));
  // A question is often followed by the choices.
  const question = sentences
    .slice(-6)
    .find((sentence) => /[?？]["')]*$/.test(sentence.trim()) && !OFFER.test(sentence));
  const objection = admission ?? (claimsDone ? undefined : question);
  return { claimsDone, objection: objection && oneLine(objection, 500) };
}
