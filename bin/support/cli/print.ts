/** Terminal output. Logged text passes through here, and must stay text. */
import { Help } from 'commander';
import { displayWidth } from '../../../lib/display-width.cjs';
import { pastable } from '../../../lib/files/folders.cjs';
import { commandLine } from '../../../lib/project.ts';
import { oneLine, printable } from '../../../lib/text.ts';

/** Under `--json`, what the command has said so far. */
let collected: { fields: object; messages: string[] } | undefined;

export function print(...lines: string[]): void {
  if (collected) collected.messages.push(...lines.filter(Boolean));
  else for (const line of lines) console.log(printable(line));
}

/** A path or a `hookline` command, as the user can paste it in the current folder. */
export const shownPath = (path: string): string => pastable(path, process.cwd());
export const commandToRun = (args: string, install?: string): string => commandLine(process.cwd(), args, install);

/** For a command that shows data: `value` is its whole output under `--json`. */
export function printJson(value: unknown): void {
  collected = undefined;
  console.log(JSON.stringify(value, null, 2));
}

/** For a command that changes something: under `--json`, these fields go beside the `messages` that it prints. */
export function addToJson(fields: object): void {
  if (collected) Object.assign(collected.fields, fields);
}

export function collectJson(): void {
  collected = { fields: {}, messages: [] };
}

/** A command that failed before it said anything leaves standard output empty. */
export function flushJson(): void {
  if (collected?.messages.length) printJson({ ...collected.fields, messages: collected.messages });
}

/** Breaks `text` between words. */
export const wrap = (text = '', width = 80): string[] =>
  text ? Object.assign(new Help(), { displayWidth }).boxWrap(text, width).split('\n') : [];

/** Prints `text` after `lead`, and its further lines under its start. */
export function printWrapped(text: string, lead = ''): void {
  const indented = wrap(oneLine(text), 80 - lead.length).join(`\n${' '.repeat(lead.length)}`);
  print(lead + indented);
}

/** Wraps only on a terminal. A command at the end stays whole, so that it can be pasted. */
export function printAdvice(text: string, lead = ''): void {
  const [prose = '', ...commands] = text.split(/(?<=:)\s+(?=(?:node|npm|npx|sudo|claude|hookline) )/);
  if (process.stdout.isTTY && !collected) {
    printWrapped(prose, lead);
    print(...commands.map((command) => ' '.repeat(lead.length) + command));
  } else print(lead + text);
}

export function printTable(rows: (string | number)[][]): void {
  const cells = rows.map((row) => row.map((cell) => oneLine(String(cell))));
  const widths: number[] = [];
  for (const row of cells)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, displayWidth(cell));
  const padded = (cell: string, column: number): string =>
    cell + ' '.repeat((widths[column] ?? 0) - displayWidth(cell));
  // On a terminal, the last column wraps within itself.
  const indent = widths.slice(0, -1).reduce((sum, width) => sum + width + 2, 0);
  const room = (process.stdout.columns || 0) - indent;
  for (const row of cells) {
    const [first = '', ...rest] = wrapped(row[widths.length - 1] ?? '', room);
    const start = row.slice(0, widths.length - 1).map(padded);
    print([...start, first].join('  ').trimEnd(), ...rest.map((line) => ' '.repeat(indent) + line));
  }
}

/** With too little room for words, the text stays whole. */
function wrapped(text: string, room: number): string[] {
  return room < 20 ? [text] : (text.match(new RegExp(`\\S.{0,${room - 1}}(?= |$)|\\S+`, 'g')) ?? []);
}

/** `2026-01-31 09:05:07`, in the local time zone. */
export function localTime(time: string | number): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return '?';
  // `toLocaleString` would load a locale, which is slow.
  const shifted = new Date(date.getTime() - date.getTimezoneOffset() * 60_000);
  return shifted.toISOString().slice(0, 19).replace('T', ' ');
}

/** Gives a function to call after each step. It draws on standard error, and only at the end if that is no terminal. */
export function progressBar(total: number): () => void {
  let done = 0;
  return () => {
    const bar = `[${'#'.repeat(Math.floor((20 * ++done) / total)).padEnd(20)}] ${done}/${total}`;
    if (process.stderr.isTTY) process.stderr.write(`\r${bar}${done === total ? '\n' : ''}`);
    else if (done === total) process.stderr.write(`${bar}\n`);
  };
}
