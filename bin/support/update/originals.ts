/** The texts of the files as they were installed, which a merge or a diff starts from. */
import { gunzipSync } from 'node:zlib';
import { parseTar } from 'nanotar';
import { listFolder } from '../../../lib/files/state.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { asFields, asText, parseFields } from '../../../lib/values.ts';
import { readOwnFile } from '../install/files.ts';
import { TARBALL } from '../install/library.ts';
import type { Target } from '../install/target.ts';

/** An install that has a copy of the library keeps the texts in this file. */
const ORIGINALS = 'originals.json.gz';
const MAX_BYTES = 64 << 20;

export const archivesIn = (target: Target): string[] =>
  listFolder(target.dir).filter((name) => TARBALL.test(name) || name === ORIGINALS);

/** Empty for an archive that is missing or damaged. */
export function unzipped(target: Target, name: string): Buffer {
  try {
    return gunzipSync(readOwnFile(target, name) ?? '', { maxOutputLength: MAX_BYTES });
  } catch {
    return Buffer.alloc(0);
  }
}

/** By hash. `shipped` adds the files that are generated, and so are in no archive. */
export function originalTexts(target: Target, shipped: Map<string, string>): Map<string, string> {
  const archived = archivesIn(target).flatMap((name) => {
    const bytes = unzipped(target, name);
    if (name !== ORIGINALS) return parseTar(new Uint8Array(bytes)).map(({ text }) => text);
    return Object.values(asFields(parseFields(bytes.toString())?.texts)).map(asText);
  });
  return new Map([...archived, ...shipped.values()].map((text) => [hashOf(text), text]));
}
