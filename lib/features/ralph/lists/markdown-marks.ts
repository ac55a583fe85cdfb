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

const BOX = /\[([^[\]]{0,12})\]/;
const SIGN = /(?:✅|✔|✓|☑|⬜|☐|🔲|⏳|🚧|🔄)\ufe0f?/u;
const STATUS_LINE = /^(?:[-*+>] )?[*_]{0,2}(?:status|passes|状态)[*_]{0,2} ?[:：][*_]{0,2}/i;
/** `(done)`, `[In progress]` or `— DONE` at the end of a heading. */
const STATUS_SUFFIX = /[([]\**([\p{L}' _/-]{2,14})\**[)\]]\**$|(?:[-–—:|✅] ?)\**([A-Z][A-Z _]{2,13})\**$/u;

/** The first box on a line. Kiro writes `[-]` for work in progress, where others mean "cancelled". */
export function boxMark(text: string, line: number, isKiro = false): Mark | undefined {
  const match = BOX.exec(text);
  if (!match) return undefined;
  const inside = (match[1] ?? '').trim();
  let state = statusIn(inside)?.state ?? 'open';
  if (/^(?:[xX✓✔✅☑√]\ufe0f?)$/u.test(inside)) state = 'done';
  if (inside === '-' && !isKiro) state = 'skipped';
  return { kind: 'box', line, column: match.index, text: match[0], state };
}

export function headingMarks(text: string, line: number): Mark[] {
  const hasBox = /^[#*\s-]*\[[ xX~/-]\]|\[[ xX]\]\s*$/.test(text);
  const box = hasBox ? boxAt(text, line, text.search(/\[[ xX~/-]\]/)) : undefined;
  return [suffixMark(text, line), box, signMark(text, line)].filter((mark) => mark !== undefined);
}

/** The marks of a line such as `**Status:** ⏳ Pending`. None if its status is unknown, and nothing for another line. */
export function statusMarks(text: string, line: number): Mark[] | undefined {
  const start = STATUS_LINE.exec(text)?.[0].length;
  if (start === undefined) return undefined;
  const lead = /^(?:\[[ xX]\]|[^\p{L}\p{N}])*/u.exec(text.slice(start, start + 40))?.[0] ?? '';
  const column = start + lead.length;
  const status = statusIn(text.slice(column));
  const word: Mark | undefined = status && { kind: 'word', line, column, text: status.word, state: status.state };
  const beforeWord = text.slice(0, column);
  return [word, boxMark(beforeWord, line), signMark(beforeWord, line)].filter((mark) => mark !== undefined);
}

function boxAt(text: string, line: number, column: number): Mark | undefined {
  const box = boxMark(text.slice(column), line);
  return box && { ...box, column };
}

function signMark(text: string, line: number): Mark | undefined {
  const match = SIGN.exec(text);
  if (!match) return undefined;
  return {
    kind: 'sign',
    line,
    column: match.index,
    text: match[0],
    state: /[✅✔✓☑]/u.test(match[0]) ? 'done' : 'open',
  };
}

function suffixMark(text: string, line: number): Mark | undefined {
  const match = STATUS_SUFFIX.exec(text.replace(/ ?✅ ?$/u, '').trimEnd());
  const word = match?.[1] ?? match?.[2];
  const status = statusIn(word ?? '');
  if (!match || !status || status.word !== word) return undefined;
  // "(draft)" and "(fixed)" can as well describe the feature.
  if (word !== word.toUpperCase() && !/^(done|complete|skipped|cancel|deferred|in.progress|to.?do)/i.test(word)) {
    return undefined;
  }
  return { kind: 'word', line, column: text.indexOf(word, match.index), text: word, state: status.state };
}

/** A line without its marks, for a title that stays the same when it is ticked. */
export function withoutMarks(text: string, marks: Mark[]): string {
  let bare = text;
  for (const mark of lastFirst(marks)) bare = splice(bare, mark, '');
  return marks.length > 0 ? bare.replace(/\(\)|\[\]/g, '').replace(/[\s*:|–—-]{1,9}$/, '') : bare;
}

/** Sets these marks in the style of `allMarks`, and changes nothing else. A skipped step stays skipped. */
export function withMarks(text: string, marks: Mark[], ticked: boolean, allMarks: Mark[]): string {
  const parts = text.split(/(\r\n|\r|\n)/);
  const outdated = marks.filter(({ state }) => state === (ticked ? 'open' : 'done'));
  const textFor = vocabulary(allMarks, ticked);
  for (const mark of lastFirst(outdated)) {
    parts[mark.line * 2] = splice(parts[mark.line * 2] ?? '', mark, textFor(mark));
  }
  return parts.join('');
}

function vocabulary(allMarks: Mark[], ticked: boolean): (mark: Mark) => string {
  const texts = new Set(allMarks.map(({ text }) => text));
  const words = [...new Set(allMarks.filter(({ kind }) => kind === 'word').map(({ text }) => text))];
  const doneBox = texts.has('[X]') && !texts.has('[x]') ? '[X]' : '[x]';
  const ownSign = allMarks.find(({ kind, state }) => kind === 'sign' && state === (ticked ? 'done' : 'open'))?.text;
  return ({ kind, text }) => {
    if (kind === 'word') return statusWord(ticked, text, words);
    if (kind === 'box') return ticked ? doneBox : '[ ]';
    return ownSign ?? (ticked ? '✅' : '');
  };
}

/** For a heading that has no mark at all. It gets a sign if other headings have one, else a status line. */
export function withNewMark(text: string, line: number, allMarks: Mark[]): string {
  const parts = text.split(/(\r\n|\r|\n)/);
  const sign = allMarks.find(({ kind, state }) => kind === 'sign' && state === 'done');
  if (sign) return parts.with(line * 2, `${parts[line * 2]?.trimEnd()} ${sign.text}`).join('');

  const isUnderlined = /^(=+|-+)\s*$/.test(parts[line * 2 + 2] ?? '') && !parts[line * 2]?.startsWith('#');
  const last = (isUnderlined ? line + 1 : line) * 2;
  const newline = lineEnding(text);
  const words = allMarks.filter(({ kind }) => kind === 'word').map((mark) => mark.text);
  const status = `**Status:** ${statusWord(true, 'Pending', words)}`;
  const gap = parts[last + 2]?.trim() ? newline : '';
  return parts.with(last, `${parts[last]}${newline}${newline}${status}${gap}`).join('');
}

const lastFirst = (marks: Mark[]): Mark[] => marks.toSorted((a, b) => b.column - a.column);

function splice(line: string, { column, text, kind }: Mark, replacement: string): string {
  const takesSpace = kind === 'sign' && replacement === '' && line[column - 1] === ' ';
  return line.slice(0, takesSpace ? column - 1 : column) + replacement + line.slice(column + text.length);
}
