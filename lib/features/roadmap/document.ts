/** A ROADMAP.md, read and edited a line at a time. Every byte outside a changed line stays as it is. */
import { lineEnding } from '../../files/text-file.ts';
import { type Heading, type Item, isOpen, type MarkdownParser, plainText, range } from '../markdown/index.ts';
import { gistOf } from '../words/index.ts';

const SECTIONS = ['Current Focus', 'Planned', 'Completed', 'Recent Planning Sessions'] as const;
type SectionName = (typeof SECTIONS)[number];

/** A bold line and its bullets. Only a focus in this form is edited. */
interface Focus extends Pick<Item, 'line' | 'end'> {
  title: string;
  progress?: Item;
}

const TITLE = /^\*\*([^*].*?)(?<!:)\*\*(?!:)/;
const FOCUS_HEADINGS = [
  /^\P{L}*current focus\b/iu,
  /^\P{L}*(?:current(?: work| sprint| milestone| phase)?|active(?: work)?|in progress|now)(?! ?\p{L})/iu,
];
const PLACEHOLDER = '_No current goal._';
const NO_FOCUS = /^[_*]no current (goal|focus)\b.*[_*]\s*$|^\W*(none|no (current|active) (goal|focus))\W*$/i;
const today = (): string => new Date().toLocaleDateString('sv-SE');
export const isSameTitle = (a: string, b: string): boolean => `${gistOf(plainText(a))}` === `${gistOf(plainText(b))}`;

export const ID = /\b(?!UTF-|SHA-|ISO-)[A-Z][A-Z0-9]+-\d+\b|(?<![\w/])#\d+\b/g;
/** An item's own id is its first, unless that belongs to another item that it refers to. */
const idOf = (text: string): string | undefined =>
  text.replace(/\b(?:after|blocked by|depends on|needs|see)\b.*/i, '').match(ID)?.[0];

/** Whether a title names an item: by its id, or else by all its words or those that it starts with in bold. */
function names(title: string, item: string): boolean {
  if (idOf(title)) return idOf(title) === idOf(item);
  const words = item.replace(ID, '').trim();
  return isSameTitle(title, words) || isSameTitle(title, /^\*\*(.+?)\*\*/.exec(words)?.[1] ?? words);
}

/** An item may be listed in two sections. Different items are ambiguous, and give none. */
const oneItem = (items: Item[]): Item[] => (new Set(items.map(({ text }) => plainText(text))).size > 1 ? [] : items);

export class Roadmap {
  text: string;
  #parse: MarkdownParser;
  #structure: ReturnType<MarkdownParser>;

  constructor(text: string, parse: MarkdownParser) {
    this.text = text;
    this.#parse = parse;
    this.#structure = parse(text);
  }

  /** Having this section is the user's consent to edits. */
  get isManaged(): boolean {
    return Boolean(this.#section('Current Focus'));
  }

  get openItems(): Item[] {
    return this.#structure.items.filter((item) => isOpen(item) && item.text);
  }

  get focus(): Focus | undefined {
    const { lines, items } = this.#structure;
    const line = this.#proseIn(this.#section('Current Focus')).find((each) => TITLE.test(lines[each] ?? ''));
    if (line === undefined) return undefined;
    const focus: Focus = { title: TITLE.exec(lines[line] ?? '')?.[1] ?? '', line, end: line + 1 };
    for (const item of items.filter((each) => !each.parent && each.line > line)) {
      if (lines.slice(focus.end, item.line).some((text) => text.trim())) break;
      if (/^progress:/i.test(plainText(item.text))) focus.progress ??= item;
      focus.end = this.#endOf(item);
    }
    return focus;
  }

  /** The focus in one line, however it is written: in bold, in its heading, or as bullets, a table or prose. */
  get statedFocus(): string | undefined {
    const { lines, headings } = this.#structure;
    const heading = FOCUS_HEADINGS.map((pattern) => headings.find(({ text }) => pattern.test(text))).find(Boolean);
    const inHeading = /\p{L}(?::| [–—-]) +(.+)/u.exec(plainText(heading?.text ?? ''))?.[1];
    const said = this.#proseIn(heading)
      .map((line) => lines[line] ?? '')
      .filter((text) => /[\p{L}\p{N}]/u.test(text) && !NO_FOCUS.test(text) && !/^\W*\[x\]/i.test(text))
      .map((text) => plainText(text.replace(/^\s*(?:#+|>) |\[ \] /g, '')));
    return this.focus?.title ?? inHeading ?? (said.join(' ').replace(/^[-*+] /, '') || undefined);
  }

  /** The focus as it is written, with its bullets. */
  get focusLines(): string[] {
    const { line = 0, end = 0 } = this.focus ?? {};
    return this.#structure.lines.slice(line, end);
  }

  /** Gives the names of the sections that it added. */
  addSections(wanted: readonly SectionName[] = SECTIONS): SectionName[] {
    const missing = wanted.filter((name) => !this.#section(name));
    for (const name of missing) {
      const at = this.#structure.lines.length - (/(^|\n)$/.test(this.text) ? 1 : 0);
      const gap = this.#structure.lines[at - 1]?.trim() ? [''] : [];
      this.#splice(at, 0, [...gap, `## ${name}`, ...(name === 'Current Focus' ? ['', PLACEHOLDER] : [])]);
    }
    return missing;
  }

  /** Gives the title of the unfinished focus that went back to Planned, if there was one. */
  setFocus(title: string): string | undefined {
    const heading = `### ${today()}: ${title}`;
    if (!this.#structure.lines.includes(heading)) this.#insertAtTop('Recent Planning Sessions', [heading]);
    const before = this.focus?.title;
    if (before && names(title, before)) return undefined;
    if (before) this.retireFocus(false);

    const [written = title, ...notes] = this.#takeItem(title);
    const started = notes.some((note) => /^\W*started:/i.test(note)) ? [] : [`- Started: ${today()}`];
    const block = [`**${written.replace(/\*|:\**$/g, '')}**`, ...started, ...notes];
    const { lines } = this.#structure;
    const placeholder = this.#proseIn(this.#section('Current Focus')).find((line) => NO_FOCUS.test(lines[line] ?? ''));
    if (placeholder) this.#splice(placeholder, 1, block);
    else this.#insertAtTop('Current Focus', block);
    return before;
  }

  /** False if it said so already. */
  setProgress(done: number, total: number): boolean {
    const { focus, text } = this;
    const old = this.#structure.lines[focus?.progress?.line ?? -1] ?? '- Progress:';
    const line = old.trimEnd().replace(/ ?\d+ ?\/ ?\d+|$/, ` ${done}/${total}`);
    if (focus) this.#splice(focus.progress?.line ?? focus.end, focus.progress ? 1 : 0, [line]);
    return this.text !== text;
  }

  /** Ticks or reopens the one item that has this id, and gives its text. The focus counts as an open item. */
  setDone(id: string, isDone: boolean): string | undefined {
    const title = this.focus?.title ?? '';
    if (isDone && idOf(title) === id && !this.focusLines.join().includes('[ ]')) {
      this.retireFocus(true);
      return title;
    }
    const candidates = isDone ? this.openItems : this.#structure.items.filter(({ box }) => /x/i.test(box ?? ''));
    const items = oneItem(candidates.filter(({ text }) => text.includes(id) && idOf(text) === id));
    return this.#mark(items, isDone) ? items[0]?.text : undefined;
  }

  /** False if it marked nothing. Only boxes change, so a long roadmap is not parsed again for each item. */
  #mark(items: Item[], isDone: boolean): boolean {
    // An item with open items below it is a goal of its own.
    if (isDone && this.openItems.some(({ parent }) => parent && items.includes(parent))) return false;
    const { lines } = this.#structure;
    const box = isDone ? '[x]' : '[ ]';
    for (const item of items) {
      const line = lines[item.line]?.replace(item.box ?? box, box) ?? '';
      this.text = spliceLines(this.text, item.line, 1, [line]);
      lines[item.line] = line;
      item.box = box;
    }
    return items.length > 0;
  }

  #itemsNamedBy(title: string): Item[] {
    return oneItem(this.openItems.filter(({ text }) => names(title, text)));
  }

  /** Gives the text of the item that the title names. One in Planned is removed, and its notes follow the text. */
  #takeItem(title: string): string[] {
    const items = this.#itemsNamedBy(title);
    const item = items.find(({ line, parent }) => !parent && this.#proseIn(this.#section('Planned')).includes(line));
    if (!item) return items.slice(0, 1).map(({ text }) => text);
    const notes = this.#structure.lines.slice(item.line + 1, this.#endOf(item));
    this.#splice(item.line, notes.length + 1, []);
    return [item.text, ...notes.map((line) => line.replace(/^(?: {1,2}|\t)/, ''))];
  }

  /** Moves it to Completed, or back to Planned. Its bullets go along, but a finished goal needs no start or progress. */
  retireFocus(isDone: boolean): void {
    const [first = '', ...bullets] = this.focusLines;
    const isSpent = (text: string): boolean =>
      isDone && /^[-*+] (started: [\d-]+|progress: \d+\/\d+)$/i.test(plainText(text));
    const notes = bullets.filter((text) => text.trim() && !isSpent(text)).map((text) => `  ${text}`);
    const title = first.replace(TITLE, '$1').trim();
    this.#splice(this.focus?.line ?? 0, bullets.length + 1, [PLACEHOLDER]);
    if (isDone) this.#mark(this.#itemsNamedBy(title), true);
    if (isDone) this.#insertAtTop('Completed', [`- [x] ${title} (${today()})`, ...notes]);
    else this.#insertAtTop('Planned', [`- [ ] ${title}`, ...notes]);
  }

  /** It goes below the section's own introduction, and above its items and subsections. */
  #insertAtTop(name: SectionName, [first = '', ...rest]: string[]): void {
    this.addSections([name]);
    const { lines, items, headings } = this.#structure;
    const start = this.#section(name)?.line ?? 0;
    const end = headings.find(({ line }) => line > start)?.line ?? lines.length;
    const item = first.startsWith('- ') && items.find(({ line, box }) => box && line > start && line < end);
    const at = lines.slice(0, end).findLastIndex((line) => line.trim() && !/^(---+|\*\*\*+)\s*$/.test(line)) + 1;
    if (item) this.#splice(item.line, 0, [(/^[*+]/.exec(lines[item.line] ?? '') ?? '-') + first.slice(1), ...rest]);
    else this.#splice(at, 0, ['', first, ...rest, ...(lines[at]?.trim() ? [''] : [])]);
  }

  /** "## ✅ Completed (2026)" will do, but the heading of the focus may have no other words. */
  #section(name: SectionName): Heading | undefined {
    const named = (pattern: RegExp): Heading | undefined =>
      this.#structure.headings.find(({ level, text }) => level === 2 && pattern.test(text));
    const exact = named(new RegExp(`^[^a-z]*${name}[^a-z]*$`, 'i'));
    return name === 'Current Focus' ? exact : (exact ?? named(new RegExp(`^[^a-z]*${name}\\b`, 'i')));
  }

  /** The numbers of a section's lines that are not code. */
  #proseIn(section: Heading | undefined): number[] {
    return section ? range(section.line + 1, section.end).filter((line) => !this.#structure.code.has(line)) : [];
  }

  /** Markdown counts an item's trailing blank lines, and any text that follows it without one, as part of it. */
  #endOf({ line, end }: Item): number {
    const own = this.#structure.lines.slice(line + 1, end);
    const stray = own.findIndex((text) => /^\S/.test(text));
    return line + 2 + own.slice(0, stray < 0 ? undefined : stray).findLastIndex((text) => text.trim());
  }

  #splice(at: number, count: number, added: string[]): void {
    this.text = spliceLines(this.text, at, count, added);
    this.#structure = this.#parse(this.text);
  }
}

function spliceLines(text: string, at: number, count: number, added: string[]): string {
  const eol = lineEnding(text);
  const isOpenEnded = /[^\r\n]$/.test(text);
  const lines = (isOpenEnded ? text + eol : text).match(/[^\r\n]*(?:\r\n?|\n)/g) ?? [];
  const ending = (count > 0 && /[\r\n]+$/.exec(lines[at] ?? '')) || eol;
  const spliced = lines.toSpliced(at, count, ...added.map((line) => line + ending)).join('');
  return isOpenEnded ? spliced.replace(/\r?\n$/, '') : spliced;
}
