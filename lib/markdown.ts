/** The headings and list items of a Markdown file, with their lines. Code blocks and comments hold none. */

import type { Token } from 'markdown-it';

export interface Heading {
  level: number;
  text: string;
  line: number;
}

export interface Item {
  /** The first line, without its bullet and checkbox. */
  text: string;
  /** Lines count from 0, and `end` is the first line after the item and its children. */
  line: number;
  end: number;
  /** Absent for an item without a checkbox. */
  ticked?: boolean;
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

const BOX = /^\[([ xX✓✔]?)\](?![(:[])\s*/;

export type MarkdownParser = (text: string) => Structure;

export async function markdownParser(): Promise<MarkdownParser> {
  const { default: MarkdownIt } = await import('markdown-it');
  const markdown = new MarkdownIt({ html: true }).disable('inline');
  return (text) => structureOf(text, (tidied) => markdown.parse(tidied, {}));
}

export const parseMarkdown = async (text: string): Promise<Structure> => (await markdownParser())(text);

function structureOf(text: string, tokenize: (text: string) => Token[]): Structure {
  const lines = text.split(/\r\n|\r|\n/);
  // Forms that people type and Markdown does not take. None of these changes the line count.
  const tidied = lines.map((line) =>
    line.replaceAll('\u00a0', ' ').replace(/^(\s*)(?:[•–·]\s*|[-*+]?(?=\[[ xX]\]\s))/, '$1- '),
  );
  const frontMatter = lines[0] === '---' && /^\w[\w-]*:/.test(lines[1] ?? '') ? lines.indexOf('---', 1) + 1 : 0;
  const tokens = tokenize(tidied.fill('', 0, frontMatter).join('\n'));

  const structure: Structure = { lines, headings: [], items: [], code: new Set() };
  const open: Item[] = [];
  for (const [index, { type, map, tag, info }] of tokens.entries()) {
    const [line = 0, end = 0] = map ?? [];
    if (type === 'heading_open')
      structure.headings.push({ level: Number(tag[1]), text: tokens[index + 1]?.content ?? '', line });
    if (/^(fence|code_block|html_block)$/.test(type)) for (let at = line; at < end; at++) structure.code.add(at);
    if (type === 'list_item_close') open.pop();
    if (type !== 'list_item_open') continue;
    const inline = tokens[index + 2];
    const first = inline?.type === 'inline' && inline.map?.[0] === line ? (inline.content.split('\n')[0] ?? '') : '';
    const box = BOX.exec(first);
    const ticked = box ? Boolean(box[1]?.trim()) : undefined;
    const item = { text: first.replace(BOX, '').trim(), line, end, ticked, numbered: info !== '', parent: open.at(-1) };
    structure.items.push(item);
    open.push(item);
  }
  return structure;
}

/** Sets the checkbox on one line, and changes nothing else. */
export function setBox(text: string, line: number, ticked: boolean): string {
  const parts = text.split(/(\r\n|\r|\n)/);
  return parts.with(line * 2, parts[line * 2]?.replace(/\[[ \u00a0xX✓✔]?\]/, ticked ? '[x]' : '[ ]') ?? '').join('');
}

/** Text without emphasis, code marks and link targets. */
export function plainText(markdown: string): string {
  return markdown
    .replace(/\[([^\]]*)\]\([^)]*\)/g, '$1')
    .replace(/\*\*|`|~~/g, '')
    .trim();
}
