/**
 * Edits JSON text so that every other byte stays, and a removal undoes an insertion.
 * jsonc-parser's own `modify` reformats the lines around a change.
 */
import { createScanner, findNodeAtLocation, type JSONPath, type Node, parseTree } from 'jsonc-parser';
import { lineEnding } from './text-file.ts';

/** Sets the value at `path`, creating objects on the way. In an array, the index is a place to insert at; -1 is the end. */
export function putJson(source: string, path: JSONPath, value: unknown): string {
  const text = treeOf(source) ? source : `${source}{}\n`;
  const key = path.at(-1) as string | number;
  const parent = nodeAt(text, path.slice(0, -1));
  if (!parent) return putJson(text, path.slice(0, -1), typeof key === 'number' ? [value] : { [key]: value });
  if (parent.type !== (typeof key === 'number' ? 'array' : 'object')) {
    throw new Error(`"${path.slice(0, -1).join('.')}" must be ${typeof key === 'number' ? 'a list' : 'an object'}`);
  }
  const existing = typeof key === 'string' && nodeAt(text, path);
  if (existing) return splice(text, existing.offset, end(existing), JSON.stringify(value));

  const siblings = parent.children ?? [];
  const index = typeof key === 'number' && key >= 0 ? Math.min(key, siblings.length) : siblings.length;
  const neighbour = siblings[index] ?? siblings.at(-1);
  const eol = lineEnding(text);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const indent = neighbour ? indentAt(text, neighbour.offset) : indentAt(text, parent.offset) + unit;
  const isInline = neighbour && !text.slice(parent.offset, neighbour.offset).includes('\n');
  const json = isInline ? JSON.stringify(value) : JSON.stringify(value, null, unit).replaceAll('\n', eol + indent);
  const gap = isInline ? (/":\s/.test(text) ? ' ' : '') : eol + indent;
  const item = typeof key === 'string' ? `${JSON.stringify(key)}:${gap && ' '}${json}` : json;

  if (!neighbour) {
    const inside = text.slice(parent.offset + 1, end(parent) - 1);
    const closing = inside.includes('\n') ? '' : eol + indentAt(text, parent.offset);
    const at = parent.offset + 1 + inside.trimEnd().length;
    return splice(text, at, at, gap + item + closing);
  }
  if (index < siblings.length) return splice(text, neighbour.offset, neighbour.offset, `${item},${gap}`);

  // A comment at the end of the last line stays on that line.
  const comma = commaAfter(text, neighbour);
  const after = comma === undefined ? end(neighbour) : comma + 1;
  const at = after + (isInline ? 0 : (/^[ \t]*(?:\/\/[^\r\n]*|\/\*.*?\*\/)/.exec(text.slice(after))?.[0].length ?? 0));
  if (comma !== undefined) return splice(text, at, at, `${gap}${item},`);
  return splice(text, after, at, `,${text.slice(after, at)}${gap}${item}`);
}

/** Removes the property or array item at `path`, if there is one. */
export function removeJson(text: string, path: JSONPath): string {
  const value = nodeAt(text, path);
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

function nodeAt(text: string, path: JSONPath): Node | undefined {
  const tree = treeOf(text);
  return tree && findNodeAtLocation(tree, [...path]);
}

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
