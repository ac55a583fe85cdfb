/** The text that belongs to a Markdown task: what its worker is given, and where its check and dependencies may stand. */
import { andAbove } from './collect.ts';
import { plainLine } from './labels.ts';
import { type Box, type Outline, proseLines } from './markdown-outline.ts';
import type { Found } from './markdown-tasks.ts';

/** Lines count from 0, and `end` is the first that is left out. */
export interface Passage {
  start: number;
  end: number;
}

/** The task's own passages, then those of the boxes above it. A box above ends where its first task starts. */
export function passagesOf({ box, section }: Found): Passage[] {
  const own = [section, box?.item].flatMap((part) => (part ? { start: part.line, end: part.end } : []));
  return [...own, ...andAbove(box?.parent).map(introOf)];
}

export function proseOf(outline: Outline, { start, end }: Passage): string[] {
  return proseLines(outline, start, end).map((line) => outline.lines[line] ?? '');
}

export function detailsWriter(outline: Outline): (task: Found) => string {
  const { lines, items, sections, boxes } = outline;
  const stops = new Set([...sections.map(({ line }) => line), ...boxes.map(({ item }) => item.line)]);
  const itemEnds = new Set(items.map(({ end }) => end));
  const passageText = ({ start, end }: Passage): string => lines.slice(start, end).join('\n').trimEnd();

  /** A box that stands alone serves as a heading for the paragraphs and code after it. */
  const endOf = ({ item }: Box): number => {
    if (item.parent || itemEnds.has(item.line)) return item.end;
    let end = item.end;
    while (end < lines.length && !stops.has(end) && !/^-{3,}\s*$/.test(lines[end] ?? '')) end++;
    return end;
  };

  return ({ box, section }) => {
    const headings = andAbove(section ? section.parent : box?.section).map(({ text }) => text);
    const context = headings.length > 0 ? [`Under: ${headings.reverse().join(' > ')}`] : [];
    const intros = new Map(andAbove(box?.parent).map((above) => [above.item, introOf(above)]));
    const parents = new Set([...andAbove(box?.item.parent), ...intros.keys()]);
    for (const item of [...parents].reverse()) {
      context.push(
        `Part of: ${plainLine(item.text)}`,
        passageText({ start: item.line + 1, end: intros.get(item)?.end ?? 0 }),
      );
    }
    const boxText = box && passageText({ start: box.item.line, end: section ? box.item.end : endOf(box) });
    const sectionText = section && passageText({ start: section.line, end: section.end });
    const afterBox = box && boxText?.slice(box.mark.column + box.mark.text.length).trim();
    return [...context, afterBox, sectionText?.replace(/\n-{3,}$/, '').trimEnd()].filter(Boolean).join('\n');
  };
}

const introOf = ({ item, children }: Box): Passage => ({ start: item.line, end: children[0]?.item.line ?? item.end });
