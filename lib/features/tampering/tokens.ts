/** Ways to compare pieces of code that ignore layout and the style of quotes. */

const TOKEN = /"(?:[^"\\\n]|\\.){0,300}"|'(?:[^'\\\n]|\\.){0,300}'|\d[\w.]*|[\p{L}_$][\p{L}\d_$]*/gu;

/** Names, numbers and strings. A string keeps its opening quote only. */
export function tokensOf(code: string): Set<string> {
  const tokens = code.match(TOKEN) ?? [];
  return new Set(tokens.map((token) => (/^["']/.test(token) ? `"${token.slice(1, -1)}` : token)));
}

export const isLiteral = (token: string): boolean => /^["\d]/.test(token);

export const squeezed = (code: string): string => code.replace(/[\s;,]/g, '').replaceAll("'", '"');

/** The lines that say something, squeezed. */
export const linesOf = (code: string): string[] =>
  code
    .split('\n')
    .filter((line) => /\w/.test(line))
    .map(squeezed);

/** The share of `tokens` that `pool` holds. */
export function shareIn(tokens: Iterable<string>, pool: Set<string>): number {
  const all = [...tokens];
  return all.length === 0 ? 0 : all.filter((token) => pool.has(token)).length / all.length;
}

/** The words of a name or a sentence, in lower case and without a plural's ending. */
export function wordsOf(text: string): string[] {
  const words =
    text
      .replace(/([a-z])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\d]+/gu) ?? [];
  return words.map((word) => word.replace(/(?<=\w{3})s$/, ''));
}

/** The items of `items` that remain when each of `others` has cancelled one that has the same key. */
export function surplus<Item>(items: Item[], others: Item[], keyOf: (item: Item) => string): Item[] {
  const counts = new Map<string, number>();
  for (const key of others.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  const rest: Item[] = [];
  for (const item of items) {
    const key = keyOf(item);
    const count = counts.get(key) ?? 0;
    if (count === 0) rest.push(item);
    else counts.set(key, count - 1);
  }
  return rest;
}
