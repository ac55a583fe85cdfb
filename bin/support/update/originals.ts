/** Files as they were shipped, which are the base of every merge and diff. A receipt names each by its hash. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { listFolder } from '../../../lib/files/state.ts';
import { installDir } from '../../../lib/project.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { asFields, asText } from '../../../lib/values.ts';
import { readOwnFile } from '../install/files.ts';
import type { Target } from '../install/target.ts';

/** In an install: the texts that its receipt names. */
export const ORIGINALS = 'originals.json.gz';
/** In the package: the releases whose installs have no such file. */
export const RELEASES = 'bin/support/releases';

const MAX_BYTES = 64 << 20;
/** Where a gzip header names the system that wrote it. */
const SYSTEM_BYTE = 9;

export function pack(texts: Record<string, string>): Buffer {
  const sorted = Object.keys(texts)
    .sort()
    .map((key) => [key, texts[key]]);
  const bytes = gzipSync(JSON.stringify({ v: 1, texts: Object.fromEntries(sorted) }));
  bytes[SYSTEM_BYTE] = 0xff;
  return bytes;
}

/** A damaged archive is an empty one. */
export function unpack(bytes: Buffer | undefined): Record<string, string> {
  try {
    const { texts } = JSON.parse(gunzipSync(bytes ?? '', { maxOutputLength: MAX_BYTES }).toString());
    return Object.fromEntries(Object.entries(asFields(texts)).map(([key, text]) => [key, asText(text)]));
  } catch {
    return {};
  }
}

export const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

/** Every shipped text that is known, by its hash. `more` adds texts that are at hand. */
export function knownTexts(target: Target, more: string[] = []): Map<string, string> {
  const folder = join(installDir, RELEASES);
  const archives = [
    ...listFolder(folder).map((name) => readFileSync(join(folder, name))),
    readOwnFile(target, ORIGINALS),
  ];
  const texts = [...archives.flatMap((bytes) => Object.values(unpack(bytes))), ...more];
  return new Map(texts.map((text) => [hashOf(text), withLf(text)]));
}

/** The install's archive of `texts`, or nothing if it has just these. Another zlib may pack them to other bytes. */
export function repacked(target: Target, texts: string[]): Buffer | undefined {
  const wanted = Object.fromEntries(texts.map((text) => [hashOf(text), withLf(text)]));
  const present = unpack(readOwnFile(target, ORIGINALS));
  const hasAll = Object.entries(wanted).every(([hash, text]) => present[hash] === text);
  return hasAll && Object.keys(present).length === Object.keys(wanted).length ? undefined : pack(wanted);
}
