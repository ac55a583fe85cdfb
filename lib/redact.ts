/** Removes secrets from text before it is stored. Nothing inside the text can switch this off. */
import type { Project } from './project.ts';
import { isSecretField } from './redaction/appearance.ts';
import { findInCommands } from './redaction/commands.ts';
import { findInFormats, findTokens } from './redaction/formats.ts';
import { findKnown, maskedValues, noteMasked, useSecretsOf } from './redaction/known.ts';
import { findLabelled } from './redaction/labels.ts';
import { MASK, type Span } from './redaction/verdict.ts';
import { abridge, printable } from './text.ts';
import { isFields } from './values.ts';

const MAX_ROUNDS = 8;

/** Colour codes go too: one that touches a secret would hide it from the patterns. */
export function redact(text: string): string {
  let current = text.includes('\x1b') ? printable(text) : text;
  // A mask changes what its neighbours look like, so only text that a whole round leaves alone is finished.
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const masked = maskOnce(current);
    if (masked === current) return masked;
    current = masked;
  }
  // Only contrived text never settles. Going on would take quadratic time, and stopping would leak.
  return MASK;
}

/** Redacts every string in a JSON value, and only then shortens it: a token cut in half would not be recognised. */
export function redactDeep<Value>(value: Value, maxChars = Number.POSITIVE_INFINITY): Value {
  const before = maskedValues();
  const redacted = redactFields(value, maxChars);
  // A later field may give away a secret that an earlier one holds without a label.
  return maskedValues() === before ? redacted : redactFields(value, maxChars);
}

function redactFields<Value>(value: Value, maxChars: number): Value {
  if (typeof value === 'string') return abridge(redact(value), maxChars) as Value;
  if (Array.isArray(value)) return value.map((item) => redactFields(item, maxChars)) as Value;
  if (!isFields(value) || value instanceof Date) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    const label = key === 'value' && typeof value.name === 'string' ? value.name : key;
    const isSecret = typeof item === 'string' && isSecretField(label);
    if (isSecret) noteMasked(item);
    return [key.length < 20 ? key : redact(key), isSecret ? MASK : redactFields(item, maxChars)];
  });
  return Object.fromEntries(entries) as Value;
}

/** Whether `text` holds the value of a secret variable, or one that was masked before. Labels and prefixes do not count. */
export async function knownSecretIn(project: Project, text: string): Promise<boolean> {
  useSecretsOf(() => project);
  return findKnown(text).length > 0;
}

export const isMasked = (text: string | undefined): boolean => Boolean(text?.includes(MASK));

/** Whether `stored` is `original`, or that with parts masked. It holds whichever release did the masking. */
export function isCopyOf(stored: string, original: string): boolean {
  const [first = '', ...rest] = stored.split(MASK);
  const last = rest.pop();
  if (last === undefined) return stored === original;
  if (!original.startsWith(first)) return false;
  let position = first.length;
  for (const part of rest) {
    const found = original.indexOf(part, position);
    if (found < 0) return false;
    position = found + part.length;
  }
  return original.slice(position).endsWith(last);
}

function maskOnce(text: string): string {
  const spans = findByPattern(text);
  for (const { start, end } of spans) noteMasked(text.slice(start, end));
  return maskSpans(text, spans.concat(findKnown(text)));
}

function findByPattern(text: string): Span[] {
  const tokens = findTokens(text);
  if (!hasSeparator(text)) return tokens;
  const lower = text.toLowerCase();
  return tokens.concat(findLabelled(text, lower), findInCommands(text), findInFormats(text, lower));
}

/** Spans that touch or overlap share one mask. */
function maskSpans(text: string, spans: Span[]): string {
  let masked = '';
  let done = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (masked === '' || start > done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** A label needs something between it and its value. A path such as `src/auth/token.ts` has nothing. */
function hasSeparator(text: string): boolean {
  return [' ', '=', ':', '>', '(', '\t', '@'].some((separator) => text.includes(separator));
}
