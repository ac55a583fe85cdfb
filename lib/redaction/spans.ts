/** Every family reports where its secrets lie in the same text, and they are masked together. */

export const MASK = '[REDACTED]';

export interface Span {
  start: number;
  end: number;
}

/** Spans that touch or overlap share one mask. */
export function maskSpans(text: string, spans: Span[]): string {
  let masked = '';
  let done = 0;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (masked === '' || start > done) masked += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** What a sticky pattern matches exactly at `index`. */
export function matchAt(pattern: RegExp, text: string, index: number): string | undefined {
  pattern.lastIndex = index;
  return pattern.exec(text)?.[0];
}

/** The cheap test before a pattern. V8 compiles a pattern at its first use, which costs more than a hook's own work. */
export function hasAny(text: string, clues: string[]): boolean {
  return clues.some((clue) => text.includes(clue));
}
