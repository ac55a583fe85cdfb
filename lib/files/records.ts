/** The records of a JSONL file: appended durably, and streamed at any size from any line boundary. */

import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  ftruncateSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { redactDeep } from '../redact.ts';
import { type Fields, parseFields } from '../values.ts';
import { decode } from './encoding.cjs';
import { type Format, loadRecord } from './format.ts';
import { withLock } from './lock.ts';
import { isOwn, listOwn, openOwn, ownFile } from './own.cjs';

const NEWLINE = 0x0a;
const CHUNK_BYTES = 1 << 18;
/** A longer line is skipped as damaged. Real transcripts reach about 1 MB. */
export const MAX_LINE_BYTES = 32 << 20;

/** Where a read stands. `readRecords` moves it on, so the same cursor later yields only what is new. */
export interface Cursor {
  offset: number;
  damaged: number;
}

export const newCursor = (): Cursor => ({ offset: 0, damaged: 0 });

/** A missing file has no records. A last line that is still being written is left for the next read. */
export function readRecords(file: string, cursor?: Cursor, isWanted?: (line: string) => boolean): Generator<Fields> {
  return skimRecords(file, cursor, isWanted && ((bytes) => (isWanted(bytes.toString()) ? undefined : [])));
}

/** Like `readRecords`. Where `skim` gives the records that stand for a line, it is neither decoded nor parsed. */
export function* skimRecords(
  file: string,
  cursor: Cursor = newCursor(),
  skim?: (line: Buffer) => Fields[] | undefined,
): Generator<Fields> {
  if (!existsSync(file)) return;
  for (const { bytes, end, terminated } of readLines(file, cursor.offset)) {
    const skimmed = terminated ? skim?.(bytes) : undefined;
    if (skimmed) {
      cursor.offset = end;
      yield* skimmed;
      continue;
    }
    const text = bytes.toString();
    const whole = parseFields(text);
    const records = whole ? [whole] : unglue(text.trim());
    if (!terminated && !whole) return;
    if (records.length === 0 && text.trim()) cursor.damaged++;
    cursor.offset = end;
    yield* records;
  }
}

/** Like `readRecords`, for records in a format of ours. One that does not fit counts as damaged, and a newer one throws. */
export function* loadRecords(
  file: string,
  format: Format,
  cursor: Cursor = newCursor(),
  isWanted?: (line: string) => boolean,
): Generator<Fields> {
  for (const stored of readRecords(file, cursor, isWanted)) {
    const record = loadRecord(stored, format, file);
    if (record) yield record;
    else cursor.damaged++;
  }
}

/** Like `loadRecords`, for a file in one of our folders. One that is not ours has no records. */
export function readOwnRecords(file: string, format: Format, cursor?: Cursor): Iterable<Fields> {
  return isOwn(file) ? loadRecords(file, format, cursor) : [];
}

/** The session logs in a folder that Hookline wrote. Other tools' logs have the same names, and no format version. */
export function ownLogNames(folder: string): string[] {
  return listOwn(folder, /^session_.+\.jsonl$/).filter((name) => {
    const [first] = readRecords(join(folder, name));
    return typeof first?.v === 'number';
  });
}

export function jsonlFilesUnder(folder: string): string[] {
  const paths = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [];
  return paths.flatMap((path) => (path.endsWith('.jsonl') ? join(folder, path) : [])).sort();
}

interface Line {
  /** Valid until the next line is asked for. */
  bytes: Buffer;
  end: number;
  terminated: boolean;
}

function* readLines(file: string, offset: number): Generator<Line> {
  const descriptor = openSync(file, 'r');
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let filled = 0;
    let overlong = false;
    while (true) {
      const count = readSync(descriptor, buffer, filled, buffer.length - filled, offset + filled);
      if (count === 0) break;
      if (isWideMark(buffer[0], offset)) return yield* readWideLines(file);
      const data = buffer.subarray(0, filled + count);
      let start = 0;
      for (let end = data.indexOf(NEWLINE, filled); end >= 0; end = data.indexOf(NEWLINE, start)) {
        yield {
          bytes: overlong ? Buffer.from('?') : data.subarray(start, end),
          end: offset + end + 1,
          terminated: true,
        };
        overlong = false;
        start = end + 1;
      }
      if (data.length - start >= MAX_LINE_BYTES) {
        overlong = true;
        start = data.length;
      }
      buffer = withRoomAfter(data.length - start, buffer);
      filled = data.copy(buffer, 0, start);
      offset += start;
    }
    if (filled && !overlong) yield { bytes: buffer.subarray(0, filled), end: offset + filled, terminated: false };
  } finally {
    closeSync(descriptor);
  }
}

/** UTF-16 starts with a byte order mark, whose bytes never occur in UTF-8. */
const isWideMark = (byte: number | undefined, offset: number): boolean =>
  offset === 0 && (byte === 0xff || byte === 0xfe);

/** A line that fills the whole buffer needs a larger one. Nothing is copied. */
function withRoomAfter(pendingBytes: number, buffer: Buffer<ArrayBuffer>): Buffer<ArrayBuffer> {
  return pendingBytes === buffer.length ? Buffer.allocUnsafe(buffer.length * 2) : buffer;
}

/** PowerShell's `>` saves UTF-16. No hook appends to such a file, so it is read in one piece. */
function* readWideLines(file: string): Generator<Line> {
  const bytes = readFileSync(file);
  for (const text of decode(bytes).split('\n')) yield { bytes: Buffer.from(text), end: bytes.length, terminated: true };
}

/** Recovers records that share a line with each other, or with the front half of a torn one. */
function unglue(line: string): Fields[] {
  const records: Fields[] = [];
  let rest = line;
  let tries = 0;
  for (let joint = rest.indexOf('}{"'); joint >= 0 && tries < 50; tries++) {
    const record = parseFields(rest.slice(0, joint + 1));
    if (record) {
      records.push(record);
      rest = rest.slice(joint + 1);
    }
    joint = rest.indexOf('}{"', record ? 0 : joint + 1);
  }
  // An object inside a record follows a colon, a comma or a bracket.
  const starts = [...rest.matchAll(/(?<![:,[])\{"/g)].slice(0, 50);
  const last = starts.map(({ index }) => parseFields(rest.slice(index))).find(Boolean);
  return last ? [...records, last] : records;
}

/** Adds records to a JSONL file. When this returns they are on disk, whole. */
export function appendRecords(file: string, records: object[]): void {
  withLock(file, () => appendWhileLocked(file, records));
}

/**
 * The same for a script's own log, wherever it is, with the records redacted. Hookline's folders keep their rules;
 * elsewhere the file and its lock are claimed for this append, and the file must be no link.
 */
export function appendJsonl(file: string, ...records: object[]): void {
  const path = resolve(file);
  ownFile(path);
  appendRecords(path, redactDeep(records));
}

export function appendWhileLocked(file: string, records: object[], { durable = true } = {}): void {
  const descriptor = openOwn(file, 'a+');
  try {
    const { size } = fstatSync(descriptor);
    const lines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
    writeFileSync(descriptor, repairLastLine(file, descriptor, size) + lines);
    if (!durable) return;
    fsyncSync(descriptor);
    if (size === 0) syncFolder(dirname(file));
  } finally {
    closeSync(descriptor);
  }
}

/** Cuts off the half record of a killed writer. Any other last line is kept: the newline it lacks is returned. */
function repairLastLine(file: string, descriptor: number, size: number): string {
  for (let length = Math.min(1, size); length > 0; length = Math.min(length * 64, size)) {
    const end = Buffer.allocUnsafe(length);
    readSync(descriptor, end, 0, length, size - length);
    if (end[length - 1] === NEWLINE) return '';
    const start = end.lastIndexOf(NEWLINE) + 1;
    if (start === 0 && length < size) continue;

    const line = end.toString('utf8', start);
    if (!line.startsWith('{') || parseFields(line)) return '\n';
    // Windows cannot truncate through a descriptor opened for appending.
    const writable = openOwn(file, 'r+');
    ftruncateSync(writable, size - length + start);
    closeSync(writable);
    break;
  }
  return '';
}

/** A new file survives a power cut only once its folder is synced. Not every system can do that. */
function syncFolder(folder: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(folder, 'r');
    fsyncSync(descriptor);
  } catch {
    // The record itself is synced.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
