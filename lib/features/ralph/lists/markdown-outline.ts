/** A Markdown list as a tree of sections and boxes. It does not yet say which of them are tasks. */
import type { Heading, Item, Structure } from '../../markdown/index.ts';
import { andAbove, collect } from './collect.ts';
import { idIn, isId, numberIn, plainLine } from './labels.ts';
import { boxMark, headingMarks, type Mark, withoutMarks } from './markdown-marks.ts';
import { statusIn } from './status.ts';

export interface Section {
  /** Without emphasis, status marks and leading emoji. */
  text: string;
  level: number;
  line: number;
  /** The first line after it and its subsections. */
  end: number;
  marks: Mark[];
  parent?: Section;
  children: Section[];
  /** All of them, those of its subsections too. */
  boxes: Box[];
}

export interface Box {
  item: Item;
  mark: Mark;
  /** The first line, without the box and emphasis. */
  text: string;
  /** Kiro marks these with a star after the box. */
  isOptional: boolean;
  section?: Section;
  parent?: Box;
  children: Box[];
}

export interface Outline extends Pick<Structure, 'lines' | 'code' | 'items'> {
  sections: Section[];
  boxes: Box[];
}

const ODD_BOX = /^\[([^[\]]{1,12})\](?![(:[])\s*/;
const STAR = /^\\?\*\s+/;

export function outlineOf(structure: Structure, isKiro: boolean): Outline {
  const { lines, code, items } = structure;
  const sections = sectionsOf(structure);
  const boxes = boxesOf(structure, isKiro);
  adoptByNumber(boxes, lines);
  releaseOptional(boxes);
  let next = 0;
  for (const box of boxes) {
    while ((sections[next]?.line ?? lines.length) < box.item.line) next++;
    box.section = sections[next - 1];
    for (const section of andAbove(box.section)) section.boxes.push(box);
  }
  return { lines, code, items, sections, boxes };
}

export const andBelow = (box: Box): Box[] => [box, ...box.children.flatMap(andBelow)];

/** The numbers of the lines in a range that are not code. */
export function proseLines({ code }: Pick<Outline, 'code'>, start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, index) => start + index).filter((line) => !code.has(line));
}

function sectionsOf(structure: Structure): Section[] {
  const { lines } = structure;
  const sections: Section[] = [];
  const open: Section[] = [];
  for (const { level, line } of headingsOf(structure)) {
    while ((open.at(-1)?.level ?? 0) >= level) (open.pop() as Section).end = line;
    const source = lines[line] ?? '';
    const marks = headingMarks(source, line);
    const text = plainLine(withoutMarks(source, marks).replaceAll('\u00a0', ' ')).replace(/^[^\p{L}\p{N}[]+/u, '');
    const parent = open.at(-1);
    const section: Section = { text, level, line, end: lines.length, marks, parent, children: [], boxes: [] };
    parent?.children.push(section);
    sections.push(section);
    open.push(section);
  }
  return sections;
}

/** A bold line such as `**US-1: Export**` serves as a heading. A heading inside a list item is part of the item. */
function headingsOf({ lines, headings, items, code }: Structure): Heading[] {
  const topItems = items.filter(({ parent }) => !parent);
  const inItems = new Set(topItems.flatMap(({ line, end }) => proseLines({ code }, line, end)));
  const real = headings.filter(({ line }) => !inItems.has(line));
  const bold = lines.flatMap((source, line): Heading[] => {
    const text = /^\*\*([^*]+)\*\*[^\p{L}]*$/u.exec(source)?.[1] ?? '';
    const namesTask = /^US-?\d/.test(text) || /story|task/.test(numberIn(text)?.noun ?? '');
    return namesTask && !code.has(line) && !inItems.has(line) ? [{ level: 7, text, line, end: line }] : [];
  });
  return [...real, ...bold].sort((a, b) => a.line - b.line);
}

function boxesOf({ lines, items }: Structure, isKiro: boolean): Box[] {
  const besideBoxes = itemsBesideBoxes(items);
  const boxes = new Map<Item, Box>();
  for (const item of items) {
    const rest = textAfterBox(item, besideBoxes.has(item));
    const mark = rest ? boxMark(lines[item.line] ?? '', item.line, isKiro) : undefined;
    if (!rest || !mark) continue;
    const parent = andAbove(item.parent).flatMap((above) => boxes.get(above) ?? [])[0];
    const text = plainLine(rest.replace(STAR, ''));
    const isCalledOff = /^~~|[([](?:SKIPPED|CANCELL?ED|DEFERRED)\b/.test(rest) && !/^~~[^~]*~~ [\p{Ll}]/u.test(rest);
    if (mark.state === 'open' && (isCalledOff || parent?.mark.state === 'skipped')) mark.state = 'skipped';
    const box: Box = { item, mark, text, isOptional: STAR.test(rest), parent, children: [] };
    parent?.children.push(box);
    boxes.set(item, box);
  }
  return [...boxes.values()];
}

/** Kiro often leaves 2.1 and 2.2 unindented. A "2." that says nothing beyond its title only groups them. */
function adoptByNumber(boxes: Box[], lines: string[]): void {
  let group: Box | undefined;
  for (const box of boxes.filter(({ parent }) => !parent)) {
    if (group && box.text.startsWith(`${idIn(group.text)?.label}.`) && isId(idIn(box.text)?.label ?? '')) {
      box.parent = group;
      group.children.push(box);
      continue;
    }
    const isBare = lines.slice(box.item.line + 1, box.item.end).every((line) => !line.trim());
    group = isBare && /^\d+\. /.test(box.text) ? box : undefined;
  }
}

/** If all the boxes below one are optional, the work itself is in that one, and they are tasks beside it. */
function releaseOptional(boxes: Box[]): void {
  for (const box of boxes) {
    if (box.parent || box.isOptional || !box.children.every(({ isOptional }) => isOptional)) continue;
    for (const child of box.children.splice(0)) child.parent = undefined;
  }
}

/** Nothing if the item has no box. A lone `[P]` or `[a]` is a tag or a note's number, unless its neighbours have boxes. */
function textAfterBox({ text, ticked }: Item, isBesideBoxes: boolean): string | undefined {
  if (ticked !== undefined) return text;
  const [whole, padded] = ODD_BOX.exec(text) ?? [];
  if (!whole || !padded) return undefined;
  const inside = padded.trim();
  const isSymbol = /^(?:[^\p{L}\p{N}]\ufe0f?|[xX]|)$/u.test(inside);
  const isWord = /^\p{L}$/u.test(inside) || statusIn(inside)?.word === inside;
  return isSymbol || (isWord && isBesideBoxes) ? text.slice(whole.length) : undefined;
}

/** The items of every unbroken list that has an ordinary box. */
function itemsBesideBoxes(items: Item[]): Set<Item> {
  const firstOfListEndingAt = new Map<string, Item>();
  const lists = collect(items, (item) => {
    const first = firstOfListEndingAt.get(`${item.parent?.line} ${item.line}`) ?? item;
    firstOfListEndingAt.set(`${item.parent?.line} ${item.end}`, first);
    return [first];
  });
  return new Set([...lists.values()].filter((list) => list.some(({ ticked }) => ticked !== undefined)).flat());
}
