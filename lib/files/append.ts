import { closeSync, fstatSync, fsyncSync, ftruncateSync, openSync, readSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { redactDeep } from '../redact.ts';
import { parseFields } from '../values.ts';
import { withLock } from './lock.ts';
import { openOwn, ownFile } from './own.cjs';

const NEWLINE = 0x0a;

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

export function appendWhileLocked(file: string, records: object[]): void {
  const descriptor = openOwn(file, 'a+');
  try {
    const { size } = fstatSync(descriptor);
    const lines = records.map((record) => `${JSON.stringify(record)}\n`).join('');
    writeFileSync(descriptor, repairLastLine(file, descriptor, size) + lines);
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
