/**
 * Edits JSON text so that every other byte stays, and a removal undoes an insertion.
 * jsonc-parser's own `modify` reformats the lines around a change.
 */
import { createScanner, findNodeAtLocation, type JSONPath, type Node, parseTree } from 'jsonc-parser';
import { lineEnding } from './text-file.ts';

/** Sets the value at `path`, creating objects on the way. In an array, the index is a place to insert at; -1 is the end. */
export function putJson(source: string, path: JSONPath, value: unknown): string {
  const given = treeOf(source);
  const text = given ? source : `${source}{}\n`;
  const tree = given ?? treeOf(text);
  const key = path.at(-1) as string | number;
  const parent = tree && findNodeAtLocation(tree, path.slice(0, -1));
  if (!parent) return putJson(text, path.slice(0, -1), typeof key === 'number' ? [value] : { [key]: value });
  if (typeof key === 'number') {
    if (parent.type !== 'array') throw new Error(`"${path.slice(0, -1).join('.')}" must be a list`);
    return insert(text, parent, key, value);
  }
  if (parent.type !== 'object') throw new Error(`"${path.slice(0, -1).join('.')}" must be an object`);
  const existing = findNodeAtLocation(parent, [key]);
  if (existing) return splice(text, existing.offset, end(existing), JSON.stringify(value));
  return insert(text, parent, key, value);
}

/** A new item as text, and the white space that goes between it and its neighbour. */
interface Insertion {
  item: string;
  gap: string;
  isInline: boolean;
}

function insert(text: string, parent: Node, key: string | number, value: unknown): string {
  const siblings = parent.children ?? [];
  const next = typeof key === 'number' ? siblings[key] : undefined;
  const last = siblings.at(-1);
  const insertion = layOut(text, parent, next ?? last, key, value);
  if (next) return splice(text, next.offset, next.offset, `${insertion.item},${insertion.gap}`);
  if (last) return insertAfter(text, last, insertion);
  return insertIntoEmpty(text, parent, insertion);
}

/** Follows the neighbour's layout: on one line with it, or on a line of its own at the same indentation. */
function layOut(
  text: string,
  parent: Node,
  neighbour: Node | undefined,
  key: string | number,
  value: unknown,
): Insertion {
  const label = (space: string): string => (typeof key === 'string' ? `${JSON.stringify(key)}:${space}` : '');
  const isInline = neighbour !== undefined && !text.slice(parent.offset, neighbour.offset).includes('\n');
  if (isInline) {
    const gap = /":\s/.test(text) ? ' ' : '';
    return { item: label(gap) + JSON.stringify(value), gap, isInline };
  }
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const indent = neighbour ? indentAt(text, neighbour.offset) : indentAt(text, parent.offset) + unit;
  const gap = lineEnding(text) + indent;
  return { item: label(' ') + JSON.stringify(value, null, unit).replaceAll('\n', gap), gap, isInline };
}

function insertIntoEmpty(text: string, parent: Node, { item, gap }: Insertion): string {
  const inside = text.slice(parent.offset + 1, end(parent) - 1);
  const closing = inside.includes('\n') ? '' : lineEnding(text) + indentAt(text, parent.offset);
  const at = parent.offset + 1 + inside.trimEnd().length;
  return splice(text, at, at, gap + item + closing);
}

function insertAfter(text: string, last: Node, { item, gap, isInline }: Insertion): string {
  const comma = commaAfter(text, last);
  const after = comma === undefined ? end(last) : comma + 1;
  // A comment at the end of the last line stays on that line.
  const comment = /^[ \t]*(?:\/\/[^\r\n]*|\/\*.*?\*\/)/.exec(text.slice(after))?.[0] ?? '';
  const at = isInline ? after : after + comment.length;
  if (comma !== undefined) return splice(text, at, at, `${gap}${item},`);
  return splice(text, after, at, `,${text.slice(after, at)}${gap}${item}`);
}

/** Removes the property or array item at `path`, if there is one. */
export function removeJson(text: string, path: JSONPath): string {
  const tree = treeOf(text);
  const value = tree && findNodeAtLocation(tree, [...path]);
  const node = value?.parent?.type === 'property' ? value.parent : value;
  const parent = node?.parent;
  if (!node || !parent) return text;
  const previous = parent.children?.[parent.children.indexOf(node) - 1];
  const comma = commaAfter(text, node);
  const stop = comma === undefined ? end(node) : comma + 1;
  if (!previous && parent.children?.length !== 1) {
    return splice(text, node.offset, stop + (/^\s*/.exec(text.slice(stop))?.[0].length ?? 0), '');
  }

  const start = text.slice(0, node.offset).trimEnd().length;
  if (!previous && start === parent.offset + 1 && !text.slice(stop, end(parent) - 1).trim()) {
    return splice(text, start, end(parent) - 1, '');
  }
  // Joining the next token to a line that ends in a comment would comment it out.
  const joinsComment = text.slice(start, node.offset).includes('\n') && !/^[ \t]*\r?\n/.test(text.slice(stop));
  const without = splice(text, joinsComment ? node.offset : start, stop, '');
  const before = previous && comma === undefined ? commaAfter(text, previous) : undefined;
  return before === undefined ? without : splice(without, before, before + 1, '');
}

const treeOf = (text: string): Node | undefined => parseTree(text, [], { allowTrailingComma: true });

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(end(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

const end = (node: Node): number => node.offset + node.length;
const splice = (text: string, from: number, to: number, insert: string): string =>
  text.slice(0, from) + insert + text.slice(to);
const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';
