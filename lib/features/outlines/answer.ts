/** The text that stands for a file: its outline, and the code that the agent is plainly after. */

import { linesOfRead } from '../../clients/index.ts';
import { readText } from '../../files/text-file.ts';
import type { Session } from '../../session.ts';
import { denyingRule } from '../permissions/index.ts';
import { type CodeSymbol, outlineOf, parseSource, renderOutline } from '../syntax/index.ts';
import { interestsOf } from '../transcript/index.ts';
import { wantedSymbols } from './wanted.ts';

/** One agent's dealings with one large file. */
export interface Subject {
  file: string;
  path: string;
  agent: string;
  /** Tells this agent and file from the others of a session. */
  key: string;
}

export interface OutlineText {
  text: string;
  lines: number;
  /** What one Read of the file would give. */
  fileChars: number;
}

/** How much of the room bodies may take from the outline. */
const BODY_SHARE = 2 / 3;

/** Nothing where an outline would not help, or a rule denies the file. */
export async function outlineFor(
  session: Session,
  { file, agent }: Subject,
  maxChars: number,
): Promise<OutlineText | undefined> {
  if (await denyingRule(session.project, 'Read', file)) return undefined;
  const source = readText(file) ?? '';
  const parsed = parseSource(file, source);
  if (!parsed) return undefined;
  const outline = outlineOf(parsed);
  const isMinified = source.length / outline.lines > 300;
  const isMostlyStatements = linesIn(outline.symbols) < outline.lines / 3;
  if (isMinified || isMostlyStatements) return undefined;

  const fileChars = linesOfRead(source, {}).chars;
  // An answer of over half the file is not worth the turn that it may cost.
  const room = Math.min(maxChars, fileChars / 2);
  if (renderOutline(outline, maxChars).length > fileChars / 2) return undefined;
  const bodies = bodiesOf(wantedSymbols(outline.symbols, interestsOf(session, agent)), source, room * BODY_SHARE);
  const rows = renderOutline(outline, room - bodies.join('\n').length);
  return { text: [rows, ...bodies].join('\n'), lines: outline.lines, fileChars };
}

const linesIn = (symbols: CodeSymbol[]): number =>
  symbols.reduce((sum, { depth, start, end }) => sum + (depth ? 0 : end - start + 1), 0);

/** As many as fit whole, in source order. The client numbers a Read's lines itself, so these have no numbers. */
function bodiesOf(wanted: CodeSymbol[], source: string, maxChars: number): string[] {
  const lines = source.split(/\r?\n/);
  const bodies: { start: number; end: number; text: string }[] = [];
  let room = maxChars;
  for (const { name, start, end } of wanted) {
    const text = [`Lines ${start}-${end}, ${name}:`, ...lines.slice(start - 1, end)].join('\n');
    const overlaps = bodies.some((body) => body.start <= end && start <= body.end);
    if (overlaps || text.length > room) continue;
    bodies.push({ start, end, text });
    room -= text.length;
  }
  return bodies.sort((a, b) => a.start - b.start).map(({ text }) => text);
}
