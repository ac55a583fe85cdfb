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

/** "When a task is not done" and "the task is blocked if" describe the product, not the worker's own task. */
const NO_CONDITION_BEFORE = String.raw`(?<!\b(?:if|when|whenever|while|unless|until|once|whether|where) (?!I |we ).{0,200})`;
const NO_CONDITION_AFTER = String.raw`(?!\w* (?:if|when|whenever|while|unless) (?!I |we ))`;
const NOT_ANY_TASK = String.raw`(?<!\b(?:an?|each|every|any|no|another|whose|which) (?:\w+ )?)`;
const OWN_TASK = String.raw`\b(?=task|story|work|implementation)${NO_CONDITION_BEFORE}${NOT_ANY_TASK}(?:task|story|work|implementation)`;
const UNFINISHED =
  '(?:not (?:yet |fully )?(?:done|complete|finished|implemented)|incomplete|unfinished|blocked|only part)';

const STATUS = String.raw`^\W*(?:status\W+)?(?:not (?:done|finished|completed?)|incomplete|unfinished|blocked)\b\W*(?:$|[:.,;–—-](?!\W*(?:none|nothing|0)\b)|by|on|because|yet)`;
/** An item of a list or a table that only names a state, or explains one. */
const LISTED_STATE = String.raw`[-|]\W*(?:not \w+\W*$|(?:incomplete|unfinished|blocked)\b(?!\W*(?:by|on|because)\b))`;
const LIST_MARKER = /^[ \t]*(?:[-*+•]|\d+[.)])[ \t]+/gm;

/** These speak of the worker's own task as a whole, so they outweigh a closing line that says "done". */
const ADMISSIONS = [
  new RegExp(`${WE}(?:${UNABLE}|${DID_NOT}) (?:yet |actually |fully |been able to )?${FINISH} ${THE_TASK}`, 'i'),
  new RegExp(
    String.raw`${OWN_TASK}(?: [\w.-]+)? (?:is|was|remains) (?:still )?${UNFINISHED}${NO_CONDITION_AFTER}`,
    'i',
  ),
  new RegExp(`${OWN_TASK} (?:isn't|wasn't) (?:done|complete|finished)${NO_CONDITION_AFTER}`, 'i'),
  new RegExp(`^(?!${LISTED_STATE})${STATUS}`, 'i'),
];
const HINTS = [
  new RegExp(STATUS, 'i'),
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

  const prose = text
    .replace(/`[^`\n]*`/g, 'code')
    .replace(LIST_MARKER, '- ')
    .replace(/[*_]/g, '');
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
