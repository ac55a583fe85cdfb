/** Finds values in a text by their salted hashes, so that the values themselves need not be stored. */
import { createHash } from 'node:crypto';
import type { Span } from './verdict.ts';

/** The lengths of a value that gets a fingerprint. The upper bound keeps the search linear. */
export const MIN_LENGTH = 8;
export const MAX_LENGTH = 512;

export interface Fingerprint {
  length: number;
  /** 20 bits of a rolling hash of the first characters. It tells where a SHA-256 is worth computing. */
  anchor: number;
  sha256: string;
}

export function fingerprintOf(value: string, salt: string): Fingerprint {
  let anchor = 0;
  eachAnchor(value.slice(0, MIN_LENGTH), salt, (first) => {
    anchor = first;
  });
  return { length: value.length, anchor, sha256: sha256(value, salt) };
}

/** Gives a function that finds the fingerprints in a text. This is the Rabin-Karp search, which reads the text once. */
export function searchFor(fingerprints: Fingerprint[], salt: string): (text: string) => Span[] {
  const anchors = new Set(fingerprints.map(({ anchor }) => anchor));
  return (text) => {
    const spans: Span[] = [];
    // Repetitive text has the same anchor at every step.
    const hashes = new Map<string, string>();
    eachAnchor(text, salt, (anchor, start) => {
      if (!anchors.has(anchor)) return;
      for (const candidate of fingerprints.filter((each) => each.anchor === anchor)) {
        const part = text.slice(start, start + candidate.length);
        const hash = hashes.get(part) ?? sha256(part, salt);
        hashes.set(part, hash);
        if (hash === candidate.sha256) spans.push({ start, end: start + part.length });
      }
    });
    return spans;
  };
}

function eachAnchor(text: string, salt: string, visit: (anchor: number, start: number) => void): void {
  const base = Number.parseInt(salt.slice(0, 8), 16) | 1;
  let weightOfOldest = 1;
  for (let power = 0; power < MIN_LENGTH; power++) weightOfOldest = Math.imul(weightOfOldest, base);
  let hash = 0;
  for (let index = 0; index < text.length; index++) {
    if (index >= MIN_LENGTH) hash -= Math.imul(text.charCodeAt(index - MIN_LENGTH), weightOfOldest);
    hash = Math.imul(hash + text.charCodeAt(index), base);
    if (index >= MIN_LENGTH - 1) visit(hash >>> 12, index - MIN_LENGTH + 1);
  }
}

function sha256(value: string, salt: string): string {
  return createHash('sha256').update(salt).update(value).digest('base64url');
}
