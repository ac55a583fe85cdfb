/** The places where Markdown shows a state: boxes, signs such as ✅, and status words. Finds them and rewrites them. */
import { lineEnding } from '../../../files/text-file.ts';
import type { State } from './entry.ts';
import { statusIn, statusWord } from './status.ts';

export interface Mark {
  kind: 'box' | 'sign' | 'word';
  line: number;
  column: number;
  /** As it stands in the line. A box has its brackets. */
  text: string;
  state: State;
}

/** A box at the start or the end of the text, or a sign anywhere. */
const SYMBOL = /(?<=^[#*\s-]{0,12})\[ ?[ xX~/-] ?\]|\[[ xX]\](?=[\s*]*$)|[✅✔✓☑⬜☐🔲⏳🚧🔄]\ufe0f?/gu;
export const STATUS_LINE =
  /^(?:[-*+>] )?[*_]{0,2}(?:status|passes|状态)[*_]{0,2} ?[:：](?:\[[ xX]\]|[^\p{L}\p{N}]){0,40}/iu;
/** `(done)`, `[In progress]` or `— DONE` at the end of a heading. "(draft)" can as well describe the feature. */
const STATUS_SUFFIX =
  /(?:(?<=[([]\*{0,2})(?:[Dd]one|[Cc]ompleted?|[Ss]kipped|[Cc]ancell?ed|[Dd]eferred|[Ii]n.[Pp]rogress|[Tt]o.?[Dd]o)(?=\**[)\]])|(?<=[-–—:|✅([] ?\*{0,2})[A-Z][A-Z _']{2,13})(?=[*)\] ✅]{0,9}$)/u;

export function symbolMark(text: string, line: number, column: number): Mark {
  const unticked = /^\[ ?- ?\]$/.test(text) ? 'skipped' : 'open';
  const state = /\b[xX]\b|[✓✔✅☑√]/u.test(text) ? 'done' : (statusIn(text.slice(1).trim())?.state ?? unticked);
  return { kind: text.startsWith('[') ? 'box' : 'sign', line, column, text, state };
}

const symbolMarks = (text: string, line: number): Mark[] =>
  [...text.matchAll(SYMBOL)].map((match) => symbolMark(match[0], line, match.index));

function wordMarks(text: string, line: number, column: number): Mark[] {
  const status = statusIn(text.slice(column));
  return status ? [{ kind: 'word', line, column, text: status.word, state: status.state }] : [];
}

export function headingMarks(text: string, line: number): Mark[] {
  const suffix = STATUS_SUFFIX.exec(text);
  const words = suffix ? wordMarks(text, line, suffix.index).filter((mark) => mark.text === suffix[0].trim()) : [];
  return [...words, ...symbolMarks(text, line)];
}

/** The marks of a line such as `**Status:** ⏳ Pending`. There are none if its status is unknown. */
export function statusMarks(text: string, line: number): Mark[] {
  const lead = STATUS_LINE.exec(text)?.[0] ?? '';
  return [...wordMarks(text, line, lead.length), ...symbolMarks(lead, line)];
}

/** One line, with each of its marks replaced. */
export function replaceMarks(line: string, marks: Mark[], textFor: (mark: Mark) => string): string {
  let result = line;
  for (const mark of marks.toSorted((a, b) => b.column - a.column)) {
    const [before, text] = [result.slice(0, mark.column), textFor(mark)];
    result = (text ? before : before.replace(/ $/, '')) + text + result.slice(mark.column + mark.text.length);
  }
  return result;
}

/** Sets these marks in the style of `allMarks`, and changes nothing else. A skipped step stays skipped. */
export function withMarks(text: string, marks: Mark[], ticked: boolean, allMarks: Mark[]): string {
  const texts = allMarks.map((mark) => mark.text);
  const sign = allMarks.find(({ kind, state }) => kind === 'sign' && state === (ticked ? 'done' : 'open'))?.text;
  const doneBox = texts.includes('[X]') && !texts.includes('[x]') ? '[X]' : '[x]';
  const symbols = ticked ? { box: doneBox, sign: sign ?? '✅' } : { box: '[ ]', sign: sign ?? '' };
  const textFor = (mark: Mark): string =>
    mark.kind === 'word' ? statusWord(ticked, mark.text, texts) : symbols[mark.kind];
  const outdated = marks.filter(({ state }) => state === (ticked ? 'open' : 'done'));
  const marksOn = (line: number): Mark[] => outdated.filter((mark) => mark.line === line);
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  return lines.map((source, line) => replaceMarks(source, marksOn(line), textFor)).join('');
}

/** For a heading that has no mark at all. It gets a sign if other headings have one, else a status line. */
export function withNewMark(text: string, line: number, allMarks: Mark[]): string {
  const parts = text.split(/(\r\n|\r|\n)/);
  const sign = allMarks.find(({ kind, state }) => kind === 'sign' && state === 'done');
  if (sign) return parts.with(line * 2, `${parts[line * 2]?.trimEnd()} ${sign.text}`).join('');
  const isUnderlined = !parts[line * 2]?.includes('#') && /^ *(?:=+|-+) *$/.test(parts[line * 2 + 2] ?? '');
  const last = (isUnderlined ? line + 1 : line) * 2;
  const newline = lineEnding(text);
  const words = allMarks.map((mark) => mark.text);
  const status = `**Status:** ${statusWord(true, 'Pending', words)}${parts[last + 2]?.trim() ? newline : ''}`;
  return parts.with(last, `${parts[last]}${newline}${newline}${status}`).join('');
}
