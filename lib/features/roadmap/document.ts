/** A ROADMAP.md, read and edited a line at a time. Every byte outside a changed line stays as it is. */
import { lineEnding } from '../../files/text-file.ts';
import { type Item, isOpen, type MarkdownParser, plainText, type Structure, tickBox } from '../markdown/index.ts';
import { gistOf } from '../words/index.ts';

const SECTIONS = ['Current Focus', 'Planned', 'Completed', 'Recent Planning Sessions'] as const;
type SectionName = (typeof SECTIONS)[number];

export interface Focus {
  title: string;
  line: number;
  /** The first line after the title and its bullets. */
  end: number;
  progress?: Item;
}

const PLACEHOLDER = '_No current goal._';
const today = (): string => new Date().toLocaleDateString('sv-SE');
const isSameTitle = (a: string, b: string): boolean => gistOf(plainText(a)).join() === gistOf(plainText(b)).join();

export class Roadmap {
  text: string;
  #parse: MarkdownParser;
  #structure: Structure;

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
    const { lines, items, code } = this.#structure;
    const { start = 0, end: stop = 0 } = this.#section('Current Focus') ?? {};
    const line = lines.findIndex(
      (text, index) =>
        index > start &&
        index < stop &&
        !code.has(index) &&
        /^\*\*[^*]/.test(text) &&
        /\*\*(?!:)/.test(text.slice(2)) &&
        !text.includes(':**'),
    );
    if (line < 0) return undefined;
    let end = line + 1;
    const bullets: Item[] = [];
    for (const item of items.filter((each) => !each.parent && each.line > line && each.line < stop)) {
      if (lines.slice(end, item.line).some((text) => text.trim())) break;
      bullets.push(item);
      end = this.#endOf(item);
    }
    return {
      title: lines[line]?.split('**')[1] ?? '',
      line,
      end,
      progress: bullets.find(({ text }) => /^progress:/i.test(plainText(text))),
    };
  }

  /** The focus as it is written, with its bullets. */
  get focusText(): string {
    const { line = 0, end = 0 } = this.focus ?? {};
    return this.#structure.lines.slice(line, end).join('\n');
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
  setFocus(title: string, steps: number): string | undefined {
    const before = this.focus;
    const isNew = !before || !isSameTitle(before.title, title);
    if (before && isNew) this.#retireFocus('Planned', (line) => `- [ ] ${line}`);
    if (isNew) this.#writeFocus(title, steps);
    const heading = `### ${today()}: ${title}`;
    if (!this.#structure.lines.includes(heading)) this.#insertAtTop('Recent Planning Sessions', [heading]);
    return isNew ? before?.title : undefined;
  }

  #writeFocus(title: string, steps: number): void {
    const notes = this.#takeFromPlanned(title);
    const block = [`**${title}**`, `- Started: ${today()}`, ...(steps ? [`- Progress: 0/${steps}`] : []), ...notes];
    const { start = 0, end = 0 } = this.#section('Current Focus') ?? {};
    const placeholder = this.#structure.lines.findIndex(
      (line, index) =>
        index > start &&
        index < end &&
        /^[_*]no current (goal|focus)\b.*[_*]\s*$|^\W*(none|no (current|active) (goal|focus))\W*$/i.test(line),
    );
    if (placeholder >= 0) this.#splice(placeholder, 1, block);
    else this.#insertAtTop('Current Focus', block);
  }

  /** Removes the planned item of this title, if there is one, and gives the notes under it. */
  #takeFromPlanned(title: string): string[] {
    const planned = this.#openItemIn('Planned', title);
    if (!planned) return [];
    const notes = this.#structure.lines.slice(planned.line + 1, this.#endOf(planned));
    this.#splice(planned.line, notes.length + 1, []);
    return notes.map((line) => line.replace(/^(?: {1,2}|\t)/, ''));
  }

  /** False if it said so already. */
  setProgress(done: number, total: number): boolean {
    const { focus, text } = this;
    const old = this.#structure.lines[focus?.progress?.line ?? -1];
    const figures = `${done}/${total}`;
    if (focus?.progress && old)
      this.#splice(focus.progress.line, 1, [
        /\d+ ?\/ ?\d+/.test(old) ? old.replace(/\d+ ?\/ ?\d+/, figures) : `${old.trimEnd()} ${figures}`,
      ]);
    else if (focus) this.#splice(focus.end, 0, [`- Progress: ${figures}`]);
    return this.text !== text;
  }

  completeFocus(): void {
    this.#retireFocus('Completed', (line) => `- [x] ${line} (${today()})`);
  }

  tick({ line }: Item): void {
    this.#set(tickBox(this.text, line));
  }

  /** The user's own bullets go along, under the item. */
  #retireFocus(to: SectionName, itemOf: (title: string) => string): void {
    const { title = '', line = 0, end = 0 } = this.focus ?? {};
    const [first = '', ...bullets] = this.#structure.lines.slice(line, end);
    const notes = bullets
      .filter((text) => text.trim() && !/^[-*+] (started: [\d-]+|progress: \d+\/\d+)$/i.test(plainText(text)))
      .map((text) => `  ${text}`);
    this.#splice(line, end - line, [PLACEHOLDER]);
    const twin = to === 'Planned' && notes.length === 0 && this.#openItemIn('Planned', title);
    if (!twin) this.#insertAtTop(to, [itemOf(first.replace(/\*\*(.*?)\*\*/, '$1').trim()), ...notes]);
  }

  #insertAtTop(name: SectionName, block: string[]): void {
    this.addSections([name]);
    const { lines, items, headings } = this.#structure;
    const { start = 0, end = 0 } = this.#section(name) ?? {};
    const subheading = headings.find(({ line }) => line > start && line < end)?.line;
    const list =
      block[0]?.startsWith('- ') && items.find(({ line, box }) => box && line > start && line < (subheading ?? end));
    if (list) {
      const bullet = /^[-*+]/.exec(lines[list.line] ?? '')?.[0] ?? '-';
      this.#splice(list.line, 0, block.with(0, bullet + block[0]?.slice(1)));
      return;
    }
    // It goes below the section's own introduction, and above its subsections.
    const at =
      lines.slice(0, subheading ?? end).findLastIndex((line) => line.trim() && !/^(---+|\*\*\*+)\s*$/.test(line)) + 1;
    this.#splice(at, 0, ['', ...block, ...(lines[at]?.trim() ? [''] : [])]);
  }

  #openItemIn(name: SectionName, title: string): Item | undefined {
    const { start = 0, end = 0 } = this.#section(name) ?? {};
    return this.openItems.find(
      ({ line, text, parent }) => !parent && line > start && line < end && isSameTitle(text, title),
    );
  }

  #section(name: SectionName): { start: number; end: number } | undefined {
    const { headings, lines } = this.#structure;
    const wordsOf = (text: string): string =>
      text
        .toLowerCase()
        .match(/[a-z]+/g)
        ?.join(' ') ?? '';
    const named = (isIt: (words: string) => boolean) =>
      headings.find(({ level, text }) => level === 2 && isIt(wordsOf(text)));
    const wanted = name.toLowerCase();
    const heading =
      named((words) => words === wanted) ??
      (name === 'Current Focus' ? undefined : named((words) => words.startsWith(`${wanted} `)));
    const next = heading && headings.find(({ line, level }) => line > heading.line && level <= 2);
    return heading && { start: heading.line, end: next?.line ?? lines.length };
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
    const lines = (isOpenEnded ? this.text + eol : this.text).match(/[^\r\n]*(?:\r\n|\r|\n)/g) ?? ([] as string[]);
    lines.splice(at, count, ...added.map((line) => line + eol));
    this.#set(isOpenEnded ? lines.join('').replace(/\r?\n$/, '') : lines.join(''));
  }

  #set(text: string): void {
    this.text = text;
    this.#structure = this.#parse(text);
  }
}
