/** Reads files as people save them, and writes them back the same way. */
import { existsSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { replaceFile } from './replace.ts';

/** A larger settings file, task list or ledger is refused. */
const MAX_FILE_BYTES = 16 << 20;

export interface TextFile {
  text: string;
  /** Turns edited text into bytes of the file's own encoding, with its byte order mark. */
  encode(text: string): Buffer;
}

export function decode(bytes: Buffer): TextFile {
  const mark = (bytes[0] ?? 0) * 256 + (bytes[1] ?? 0);
  if (mark === 0xfffe || mark === 0xfeff) {
    const ordered = (units: Buffer): Buffer => (mark === 0xfeff ? units.swap16() : units);
    return {
      text: ordered(Buffer.from(bytes.subarray(2, bytes.length & ~1))).toString('utf16le'),
      encode: (text) => ordered(Buffer.from(`\ufeff${text}`, 'utf16le')),
    };
  }
  const utf8 = bytes.toString('utf8');
  if (utf8.includes('\ufffd') && !Buffer.from(utf8).equals(bytes)) {
    // Not UTF-8, so most likely Windows-1252. Latin-1 has its letters, and gives every byte back unchanged.
    return {
      text: bytes.toString('latin1'),
      encode: (text) => Buffer.from(text.replace(/[^\0-\xff]/g, '?'), 'latin1'),
    };
  }
  const bom = utf8.startsWith('\ufeff') ? '\ufeff' : '';
  return { text: utf8.slice(bom.length), encode: (text) => Buffer.from(bom + text) };
}

/** Nothing if the file does not exist. */
export function readText(file: string): string | undefined {
  return open(file)?.text;
}

/** Applies `edit` and writes only on change. Encoding, symlink and mode survive. A missing file starts empty. */
export function editText(file: string, edit: (text: string) => string): boolean {
  const before = open(file);
  const text = edit(before?.text ?? '');
  if (text === (before?.text ?? '')) return false;
  if (before) replaceFile(realpathSync(file), before.encode(text), { mode: statSync(file).mode & 0o7777 });
  else writeFileSync(file, text);
  return true;
}

export const lineEnding = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

function open(file: string): TextFile | undefined {
  if (!existsSync(file)) return undefined;
  const stat = statSync(file);
  if (!stat.isFile()) throw new Error(`${file} is not a file`);
  if (stat.size > MAX_FILE_BYTES) throw new Error(`${file} is larger than the limit of ${MAX_FILE_BYTES >> 20} MB`);
  return decode(readFileSync(file));
}
