/** How much an agent has seen of a file since it got the outline. */

import { linesOfRead } from '../../clients/index.ts';
import { readText } from '../../files/text-file.ts';
import { type Memo, once, type Session } from '../../session.ts';
import { randomHex, shortHash } from '../../text.ts';
import type { Fields } from '../../values.ts';
import type { OutlineText, Subject } from './answer.ts';
import { scoreOutline, scoreWaste } from './score.ts';

export interface LinesSeen {
  /** The outline's id in the project's score. */
  id: string;
  /** Whether the outline was the reason for a refused Read, which the client does not count as a Read. */
  isDenial: boolean;
  lines: number;
  /** The first and last line of each later Read. */
  ranges: [number, number][];
  isWhole: boolean;
}

/** Reading this share of a file's lines, in however many parts, is reading the file. */
const WHOLE = 0.9;

/** Until its record is written, an outline counts as a denial, which blocks no Write. */
const UNKNOWN: LinesSeen = { id: '', isDenial: true, lines: 0, ranges: [], isWhole: false };

const memoOf = (session: Session, { key }: Subject): Memo<LinesSeen> =>
  session.memo(`outline-${shortHash(key)}`, UNKNOWN);

export const linesSeen = (session: Session, subject: Subject): LinesSeen => memoOf(session, subject).read();

/** False if a parallel call has just given the same outline. */
export function noteOutline(
  session: Session,
  subject: Subject,
  { lines }: OutlineText,
  { isDenial = false } = {},
): boolean {
  if (once(session, 'outlines').claim(subject.key).length === 0) return false;
  const id = randomHex();
  memoOf(session, subject).update(() => ({ id, isDenial, lines, ranges: [], isWhole: false }));
  scoreOutline(session.project, id);
  return true;
}

/** What the agent reads after an outline is charged to it, so that `stats` shows the net saving. */
export function chargeRead(session: Session, subject: Subject, input: Fields): void {
  const { first, last, chars } = linesOfRead(readText(subject.file) ?? '', input);
  const asksForAll = first === 1 && input.limit == null;
  // Once it has had the whole file, the agent is where it would be with no outline.
  let isCaused = false;
  memoOf(session, subject).update((seen) => {
    isCaused = !seen.isWhole;
    if (seen.isWhole) return undefined;
    const ranges: LinesSeen['ranges'] = [...seen.ranges, [first, last]];
    const isWhole = asksForAll || linesCovered(ranges) >= seen.lines * WHOLE;
    if (isWhole) scoreWaste(session.project, seen.id);
    return { ...seen, ranges, isWhole };
  });
  session.log('charge', { hook: 'tldr-read-enforcer', summary: subject.path, chars, extra_turn: isCaused });
}

function linesCovered(ranges: LinesSeen['ranges']): number {
  let covered = 0;
  let reached = 0;
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    covered += Math.max(0, last - Math.max(first - 1, reached));
    reached = Math.max(reached, last);
  }
  return covered;
}
