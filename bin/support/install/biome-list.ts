/** Edits `files.ignore` of a Biome 1 config. Biome checks that file too, so the list is laid out as Biome would. */
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { putJson, removeJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { lineEnding } from '../../../lib/files/text-file.ts';
import { asFields, asList, asNumber } from '../../../lib/values.ts';

/** The outermost thing that was made to hold our line: a file, the `files` object, the `ignore` list, or just the line. */
export type Made = 'file' | 'object' | 'list' | 'line';

export const BIOME_ITEM = '.claude';
const LIST = ['files', 'ignore'];

export function madeFor(text: string, file: string): Made {
  const { files } = parseJsonc(text, file);
  if (!files) return 'object';
  return asFields(files).ignore ? 'line' : 'list';
}

export function addToBiomeList(text: string, file: string): string {
  const made = madeFor(text, file);
  const list = `["${BIOME_ITEM}"]`;
  if (/^\s*(\{\s*\})?\s*$/.test(text)) return `{ "files": { "ignore": ${list} } }${lineEnding(text)}`;
  if (made === 'line') return editList(text, file, (items) => [...items, BIOME_ITEM]);
  const added =
    made === 'object' ? putOnOneLine(text, ['files'], `{ "ignore": ${list} }`) : putOnOneLine(text, LIST, list);
  return breakLongLine(added, file);
}

export function takeFromBiomeList(text: string, file: string, made: Made): string {
  if (!itemsOf(text, file).includes(BIOME_ITEM)) return text;
  let rest = editList(text, file, (items) => items.filter((item) => item !== BIOME_ITEM));
  if (made === 'line' || itemsOf(rest, file).length) return rest;
  rest = removeJson(rest, LIST);
  const isEmpty = Object.keys(asFields(parseJsonc(rest, file).files)).length === 0;
  return made !== 'list' && isEmpty ? removeJson(rest, ['files']) : rest;
}

const itemsOf = (text: string, file: string): unknown[] => asList(asFields(parseJsonc(text, file).files).ignore);

function putOnOneLine(text: string, path: string[], json: string): string {
  const placed = putJson(text, path, 0);
  return replaceNode(placed, nodeAt(placed, path), json);
}

/** A list that Biome laid out is laid out again. In any other, only our item comes or goes. */
function editList(text: string, file: string, change: (items: unknown[]) => unknown[]): string {
  const items = itemsOf(text, file);
  const changed = change(items);
  if (layOutList(text, file, items) === text) return layOutList(breakLongLine(text, file, changed), file, changed);
  if (changed.length > items.length) return putJson(text, [...LIST, -1], BIOME_ITEM);
  return removeJson(text, [...LIST, items.indexOf(BIOME_ITEM)]);
}

/** On one line if that fits, else an item to a line. */
function layOutList(text: string, file: string, items: unknown[]): string {
  const node = nodeAt(text, LIST);
  const inline = replaceNode(text, node, inlineList(items));
  if (fits(inline, file, node)) return inline;
  return replaceNode(
    text,
    node,
    onLines(
      text,
      node,
      '[]',
      items.map((item) => JSON.stringify(item)),
    ),
  );
}

/** When the line of the list is too long, the objects that open on that line are broken first, from the outside in. */
function breakLongLine(source: string, file: string, items = itemsOf(source, file)): string {
  let text = source;
  for (const path of [[], ['files']]) {
    const list = nodeAt(text, LIST);
    const object = nodeAt(text, path);
    const sharesLine = !text.slice(object.offset, list.offset).includes('\n');
    if (!sharesLine || fits(replaceNode(text, list, inlineList(items)), file, list)) continue;
    const members = (object.children ?? []).map(({ offset, length }) => text.slice(offset, offset + length));
    text = replaceNode(text, object, onLines(text, object, '{}', members));
  }
  return text;
}

const inlineList = (items: unknown[]): string => `[${items.map((item) => JSON.stringify(item)).join(', ')}]`;

function onLines(text: string, node: Node, [open, close]: string, members: string[]): string {
  const outer = lineEnding(text) + (/^[ \t]*/.exec(lineAt(text, node))?.[0] ?? '');
  const inner = outer + indentUnit(text);
  return `${open}${inner}${members.join(`,${inner}`)}${outer}${close}`;
}

function indentUnit(text: string): string {
  const { indentStyle, indentWidth } = formatterOf(text, '');
  const configured = indentStyle === 'space' ? ' '.repeat(indentWidth) : '\t';
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? configured;
}

function fits(text: string, file: string, node: Node): boolean {
  const { lineWidth, indentWidth } = formatterOf(text, file);
  return lineAt(text, node).replaceAll('\t', ' '.repeat(indentWidth)).length <= lineWidth;
}

function formatterOf(text: string, file: string): { lineWidth: number; indentWidth: number; indentStyle: unknown } {
  const config = parseJsonc(text, file);
  const { lineWidth, indentWidth, indentStyle } = {
    ...asFields(config.formatter),
    ...asFields(asFields(config.json).formatter),
  };
  return { lineWidth: asNumber(lineWidth) || 80, indentWidth: Math.min(asNumber(indentWidth) || 2, 24), indentStyle };
}

function nodeAt(text: string, path: string[]): Node {
  const tree = parseTree(text, [], { allowTrailingComma: true });
  const node = tree && findNodeAtLocation(tree, [...path]);
  if (!node) throw new Error(`The Biome config has no ${path.join('.')}`);
  return node;
}

const lineAt = (text: string, { offset }: Node): string =>
  text.slice(text.lastIndexOf('\n', offset) + 1).split(/\r?\n/)[0] ?? '';

const replaceNode = (text: string, { offset, length }: Node, json: string): string =>
  text.slice(0, offset) + json + text.slice(offset + length);
