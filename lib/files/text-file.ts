/** Reads the user's files as people save them, and writes them back the same way. */
import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { now, pause } from '../processes.ts';
import { errorMessage } from '../values.ts';
import { decode, encodeLike } from './encoding.cjs';
import { WAIT_MS } from './lock.ts';
import { swapIn } from './own.cjs';

/** A larger settings file, task list or ledger is refused. */
const MAX_FILE_BYTES = 16 << 20;
/** How long a program that had the replaced file open gets to finish its append. */
const STRAGGLER_MS = 10;

export const MIXED = 'it is saved in more than one encoding. Save it as UTF-8';

/** Nothing if the file does not exist. */
export function readText(file: string): string | undefined {
  const bytes = readBytes(file);
  return bytes && decode(bytes);
}

/**
 * Applies `edit` and writes only on change. Encoding, symlink and mode survive, and a missing file starts empty. If the
 * user saves the file meanwhile, `edit` is applied again to what they saved.
 */
export function editText(file: string, edit: (text: string) => string): boolean {
  const deadline = now() + WAIT_MS;
  while (now() < deadline) {
    const bytes = readBytes(file);
    const before = bytes ? decode(bytes) : '';
    const after = edit(before);
    if (after === before) return false;
    try {
      if (bytes && !encodeLike(before, bytes).equals(bytes)) throw new Error(MIXED);
      const isWritten = bytes ? replace(realpathSync(file), bytes, encodeLike(after, bytes)) : create(file, after);
      if (isWritten) return true;
    } catch (error) {
      throw new Error(`${file} was not changed: ${errorMessage(error)}`);
    }
  }
  throw new Error(`${file} was not changed: another program keeps rewriting it`);
}

export const lineEnding = (text: string): string => (text.includes('\r\n') ? '\r\n' : '\n');

function readBytes(file: string): Buffer | undefined {
  if (!existsSync(file)) return undefined;
  const stat = statSync(file);
  if (!stat.isFile()) throw new Error(`${file} is not a file`);
  if (stat.size > MAX_FILE_BYTES) throw new Error(`${file} is larger than the limit of ${MAX_FILE_BYTES >> 20} MB`);
  return readFileSync(file);
}

function create(file: string, text: string): boolean {
  if (lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) throw new Error('it is a link to nothing');
  mkdirSync(dirname(file), { recursive: true });
  return swapIn(file, text, { mode: 0o666 & ~process.umask(), isStillWanted: () => !existsSync(file) });
}

/** False if the file no longer starts with `before`. What was appended to it since is carried over. */
function replace(file: string, before: Buffer, after: Buffer): boolean {
  const mode = statSync(file).mode & 0o7777;
  // Windows cannot replace a file that is open, so nothing can be appended to the old one there.
  if (process.platform === 'win32') {
    return swapIn(file, after, { mode, isStillWanted: () => readFileSync(file).equals(before) });
  }

  const old = openSync(file, 'r');
  const isStillWanted = (): boolean =>
    readFileSync(file).subarray(0, before.length).equals(before) && statSync(file).ino === fstatSync(old).ino;
  try {
    readSync(old, Buffer.alloc(before.length));
    if (!swapIn(file, after, { mode, isStillWanted })) return false;
    carryOver(old, file);
    pause(STRAGGLER_MS);
    carryOver(old, file);
    return true;
  } finally {
    closeSync(old);
  }
}

/** Appends to `file` what has not yet been read of the descriptor. */
function carryOver(descriptor: number, file: string): void {
  const appended = readFileSync(descriptor);
  if (appended.length) appendFileSync(file, appended);
}
