/** The headings and list items of a Markdown file, with their lines. Code blocks and comments hold none. */

import type { Token } from 'markdown-it';

/** Lines count from 0, and `end` is the first line after a section or item and all that is nested in it. */
export interface Lines {
  line: number;
  end: number;
}

export interface Heading extends Lines {
  level: number;
  text: string;
}

export interface Item extends Lines {
  /** The first line, without its bullet and checkbox. */
  text: string;
  /** As it is written: `[ ]`, `[x]`, `[~]`. */
  box?: string;
  numbered: boolean;
  parent?: Item;
}

export interface Structure {
  /** Without their line endings. */
  lines: string[];
  headings: Heading[];
  items: Item[];
  /** The lines of code blocks and comments. */
  code: Set<number>;
}

const BOX = /^\[(?: *[xX]? *|[^\p{L}\p{N}[\]]\ufe0f?)\](?![(:[])/u;
/** `[P]` or `[done]` is a tag, unless it follows or precedes an ordinary box in one list. */
const WORD_BOX = /^\[(?:\p{L}|done|wip|todo|blocked|skip(?:ped)?|deferred|cancell?ed|in.progress)\](?![(:[])/iu;

export type MarkdownParser = (text: string) => Structure;

export async function markdownParser(): Promise<MarkdownParser> {
  const { default: MarkdownIt } = await import('markdown-it');
  const markdown = new MarkdownIt({ html: true }).disable('inline');
  return (text) => {
    const lines = text.split(/\r\n|\r|\n/);
    const tokens = markdown.parse(tidy(lines), {});
    const blocks = tokens.filter(({ type }) => /^(fence|code_block|html_block)$/.test(type));
    const code = new Set(blocks.flatMap(({ map }) => (map ? range(...map) : [])));
    return { lines, headings: headingsIn(tokens, lines.length), items: withBoxes(itemsIn(tokens)), code };
  };
}

export const parseMarkdown = async (text: string): Promise<Structure> => (await markdownParser())(text);

export const range = (start: number, end: number): number[] => Array.from({ length: end - start }, (_, n) => start + n);

/** Blanks the front matter, and mends forms that people type and Markdown does not take. The line count stays. */
function tidy(lines: string[]): string {
  const tidied = lines.map((line) =>
    line.replaceAll('\u00a0', ' ').replace(/^(\s*)(?:[•–·]\s*|[-*+]?(?=\[[ xX]\]\s))/, '$1- '),
  );
  const frontMatter = lines[0] === '---' && /^\w[\w-]*:/.test(lines[1] ?? '') ? lines.indexOf('---', 1) + 1 : 0;
  return tidied.fill('', 0, frontMatter).join('\n');
}

function headingsIn(tokens: Token[], end: number): Heading[] {
  const headings: Heading[] = [];
  const open: Heading[] = [];
  for (const [index, { type, tag, map, level }] of tokens.entries()) {
    // A heading inside a list item or a quote is part of that.
    if (type !== 'heading_open' || level > 0) continue;
    const heading = { level: Number(tag[1]), text: tokens[index + 1]?.content ?? '', line: map?.[0] ?? 0, end };
    while ((open.at(-1)?.level ?? 0) >= heading.level) (open.pop() as Heading).end = heading.line;
    headings.push(heading);
    open.push(heading);
  }
  return headings;
}

function itemsIn(tokens: Token[]): Item[] {
  const items: Item[] = [];
  const open: Item[] = [];
  for (const [index, { type, map, info }] of tokens.entries()) {
    if (type === 'list_item_close') open.pop();
    if (type !== 'list_item_open') continue;
    const [line = 0, end = 0] = map ?? [];
    const inline = tokens[index + 2];
    const [text = ''] = inline?.type === 'inline' && inline.map?.[0] === line ? inline.content.split('\n') : [];
    const item = { text, line, end, numbered: info !== '', parent: open.at(-1) };
    items.push(item);
    open.push(item);
  }
  return items;
}

function withBoxes(items: Item[]): Item[] {
  const edgesOf = ({ parent, line, end }: Item): string[] => [`${parent?.line} ${line}`, `${parent?.line} ${end}`];
  const boxEdges = new Set(items.filter(({ text }) => BOX.test(text)).flatMap(edgesOf));
  for (const item of items) {
    const isBesideBox = edgesOf(item).some((edge) => boxEdges.has(edge));
    item.box = (BOX.exec(item.text) ?? (isBesideBox ? WORD_BOX.exec(item.text) : null))?.[0];
    if (item.box) for (const edge of edgesOf(item)) boxEdges.add(edge);
    item.text = item.text.slice(item.box?.length).trim();
  }
  return items;
}

export const isOpen = ({ box }: Item): boolean => /^\[ *\]$/.test(box ?? '');

/** The text that is in none of `parts`, without the headings that this leaves empty. */
export function textOutside({ lines, headings }: Structure, parts: Lines[]): string {
  const kept: (string | undefined)[] = [...lines];
  for (const { line, end } of parts) kept.fill(undefined, line, end);
  for (const { line, end } of headings.toReversed()) {
    if (kept.slice(line + 1, end).every((text) => /^[\s=*-]*$/.test(text ?? ''))) kept.fill(undefined, line, end);
  }
  const text = kept.filter((line) => line !== undefined).join('\n');
  return text.replace(/\n{3,}/g, '\n\n').trim();
}

/** Text without emphasis, code marks and link targets. */
export function plainText(markdown: string): string {
  return markdown
    .replace(/\[([^[\]]*)\]\([^)]{0,500}\)/g, '$1')
    .replace(/\*\*|`|~~/g, '')
    .trim();
}
