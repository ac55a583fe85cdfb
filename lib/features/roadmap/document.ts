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
  addSections(names: readonly SectionName[] = SECTIONS): SectionName[] {
    const missing = names.filter((name) => !this.#section(name));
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
    if (before && isSameTitle(before, title)) return undefined;
    if (before) this.retireFocus(false);

    const [written = title, ...notes] = this.#takeFromPlanned(title);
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

  tick({ line }: Item): void {
    this.#splice(line, 1, [this.#structure.lines[line]?.replace(/\[\s*\]/, '[x]') ?? '']);
  }

  /** Removes the planned item of this title, if there is one, and gives its text and the notes under it. */
  #takeFromPlanned(title: string): string[] {
    const inPlanned = new Set(this.#proseIn(this.#section('Planned')));
    const item = this.openItems.find(
      ({ line, text, parent }) => !parent && inPlanned.has(line) && isSameTitle(text, title),
    );
    if (!item) return [];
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
    const eol = lineEnding(this.text);
    const isOpenEnded = /[^\r\n]$/.test(this.text);
    const lines = (isOpenEnded ? this.text + eol : this.text).split(/(?<=\n|\r(?!\n))/);
    const ending = (count > 0 && /[\r\n]+$/.exec(lines[at] ?? '')) || eol;
    const text = lines.toSpliced(at, count, ...added.map((line) => line + ending)).join('');
    this.text = isOpenEnded ? text.replace(/\r?\n$/, '') : text;
    this.#structure = this.#parse(this.text);
  }
}
