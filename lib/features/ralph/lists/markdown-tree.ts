/** A Markdown list as one tree of headings, boxes and the bullets above boxes. It does not say which are tasks. */
import { type Item, type Lines, plainText, type Structure } from '../../markdown/index.ts';
import { andAbove } from './collect.ts';
import { type Labelled, labelled } from './labels.ts';
import { headingMarks, type Mark, replaceMarks, symbolMark } from './markdown-marks.ts';

export interface Node extends Lines, Labelled {
  kind: 'heading' | 'box' | 'bullet';
  /** Its first line, without emphasis and marks. */
  text: string;
  /** Its own lines and those of all that is below it. The lines of code blocks are blank. */
  prose: string[];
  marks: Mark[];
  level: number;
  item?: Item;
  /** Kiro marks these with a star after the box. */
  isOptional?: boolean;
  /** The box of an overview that stands for this heading. */
  summary?: Node;
  parent?: Node;
  children: Node[];
}

/** A bold line such as `**US-1: Export**` serves as a heading. */
const BOLD_TASK = /^\*\*(?:US-?|(?:(?:user )?story|(?:sub-?)?task) ?)\d[^*]*\*\*\P{L}*$/iu;
const BOLD_LEVEL = 7;
const ITEM_LEVEL = 8;
const STAR = /^\\?\*\s+/;
const CALLED_OFF = /^[#*\s]*~~(?![^~]*~~ \p{Ll})|[([](?:SKIPPED|CANCELL?ED|DEFERRED)\b/u;

/** All the nodes, in the file's order. */
export function nodesOf(structure: Structure, isKiro: boolean): Node[] {
  const prose = structure.lines.map((text, line) => (structure.code.has(line) ? '' : text.replaceAll('\u00a0', ' ')));
  const nodes = [...headingNodes(structure, prose), ...itemNodes(structure, isKiro)].sort((a, b) => a.line - b.line);
  for (const [index, node] of nodes.entries()) {
    for (node.parent = nodes[index - 1]; node.parent && !contains(node.parent, node, prose); ) {
      node.parent.end = Math.min(node.parent.end, node.line);
      node.parent = node.parent.parent;
    }
    node.parent?.children.push(node);
  }
  for (const node of nodes) node.prose = prose.slice(node.line, node.end);
  return nodes;
}

/** Whether it is struck out, or says "(SKIPPED)". */
export const isCalledOff = ({ item, prose }: Node): boolean => CALLED_OFF.test(item?.text ?? prose[0] ?? '');

function contains(above: Node, node: Node, prose: string[]): boolean {
  if (!above.item) return node.level > above.level;
  // Kiro often leaves 2.1 and 2.2 unindented. A "2." that says nothing beyond its title only groups them.
  const isNumberedBelow = node.kind === 'box' && /^\d+\. /.test(above.text) && node.text.startsWith(`${above.label}.`);
  const isBare = (): boolean => !prose.slice(above.line + 1, above.item?.end).some((text) => text.trim());
  return node.item?.parent === above.item || (isNumberedBelow && node.label !== above.label && isBare());
}

function headingNodes({ headings }: Structure, prose: string[]): Node[] {
  const bold = prose.flatMap((source, line) => (BOLD_TASK.test(source) ? { level: BOLD_LEVEL, line } : []));
  return [...headings, ...bold].map(({ level, line }): Node => {
    const marks = headingMarks(prose[line] ?? '', line);
    const bare = replaceMarks(prose[line] ?? '', marks, () => '');
    const rest = marks.length > 0 ? bare.replace(/\(\)|\[\]/g, '').replace(/[\s*:|–—-]{1,9}$/, '') : bare;
    const text = plainText(rest).replace(/^[^\p{L}\p{N}[]+/u, '');
    return { kind: 'heading', ...labelled(text), text, marks, level, line, end: prose.length, prose, children: [] };
  });
}

function itemNodes({ lines, items }: Structure, isKiro: boolean): Node[] {
  const itemEnds = new Set(items.map(({ end }) => end));
  return [...new Set(items.filter(({ box, text }) => box && text).flatMap(andAbove))].map((item): Node => {
    const { line, box } = item;
    const marks = box ? [symbolMark(box, line, lines[line]?.indexOf('[') ?? 0)] : [];
    // Kiro writes `[-]` for work in progress, where others mean "cancelled".
    if (isKiro && marks[0]?.text === '[-]') marks[0].state = 'open';
    const text = plainText(item.text.replace(STAR, ''));
    // A box that stands alone serves as a heading for the paragraphs and code after it.
    const end = box && !item.parent && !itemEnds.has(line) ? lines.length : item.end;
    const shown = { text, ...labelled(text), marks, isOptional: STAR.test(item.text) };
    return { kind: box ? 'box' : 'bullet', ...shown, item, level: ITEM_LEVEL, line, end, prose: [], children: [] };
  });
}
