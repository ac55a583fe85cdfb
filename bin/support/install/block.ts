/** Our lines in one of git's ignore files, between a heading and an end mark. */
import { lineEnding } from '../../../lib/files/text-file.ts';

const END = '# end of hookline';

/** Replaces the block's lines with what `change` makes of them. A block with no lines goes altogether. */
export function withBlock(text: string, heading: string, change: (lines: string[]) => string[]): string {
  const eol = lineEnding(text);
  const all = text.split(/(?<=\n)/);
  const bare = all.map((line) => line.replace(/\r?\n$/, ''));
  const start = bare.indexOf(heading);
  const stop = start < 0 ? -1 : bare.indexOf(END, start);
  const lines = change(stop < 0 ? [] : bare.slice(start + 1, stop));
  const block = lines.length ? [heading, ...lines, END].join(eol) : '';

  // A file that ended without a line break keeps doing so, which lets a removal restore it exactly.
  if (stop < 0 && !block) return text;
  if (stop < 0) return /[^\n]$/.test(text) ? text + eol + block : text + block + eol;
  const before = all.slice(0, start).join('');
  if (all[stop] === END) return block ? before + block : before.replace(/\r?\n$/, '');
  return before + (block && block + eol) + all.slice(stop + 1).join('');
}
