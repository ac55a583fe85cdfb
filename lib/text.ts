/** Small helpers for the text that hooks store and show. */

/** Cuts `text` to at most `max` characters, never inside a surrogate pair. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  return max < 1 ? '' : `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Keeps the end of `text`, where a command says how it went. */
export function tail(text: string, max: number): string {
  if (text.length <= max) return text;
  return max < 2 ? '' : `…${text.slice(1 - max).replace(/^[\udc00-\udfff]/, '')}`;
}

/** Keeps both ends of `text`: a long request often states its point last. */
export function abridge(text: string, max: number): string {
  if (text.length <= max) return text;
  const head = Math.ceil(max * 0.65);
  return clip(text, head) + tail(text, max - head).slice(1);
}

/** Drops colour codes and control characters, so that stored text cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(
    // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is being removed
    /\x1b\[[0-9;?]*[A-Za-z]|\x1b\]8;[^\x07\x1b\n]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g,
    '',
  );
}

export function oneLine(text: string, max = Number.POSITIVE_INFINITY): string {
  return clip(printable(text).replace(/\s+/g, ' ').trim(), max);
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** `a, b and 3 more` */
export function someOf(items: string[], max: number): string {
  return items.slice(0, max).join(', ') + (items.length > max ? ` and ${items.length - max} more` : '');
}

/** The sentence that follows a report of a misspelt name. */
export async function didYouMean(word: string, known: string[]): Promise<string> {
  if (known.length === 0) return '';
  const { closest } = await import('fastest-levenshtein');
  const match = (word.length > 3 && known.find((name) => name.toLowerCase().includes(word.toLowerCase()))) || undefined;
  return ` Did you mean "${match ?? closest(word, known)}"?`;
}

export function ago(time: string | number): string {
  const minutes = Math.floor((Date.now() - new Date(time).getTime()) / 60_000);
  if (!(minutes >= 1)) return 'just now';
  if (minutes < 60) return `${plural(minutes, 'minute')} ago`;
  return `${minutes < 48 * 60 ? plural(Math.floor(minutes / 60), 'hour') : plural(Math.floor(minutes / 1440), 'day')} ago`;
}

/** What `toISOString` gives. That loads the time zone database, although it does not need it. */
export function isoTime(date: Date): string {
  const padded = (parts: number[]): string[] => parts.map((part) => String(part).padStart(2, '0'));
  const day = padded([date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()]).join('-');
  const time = padded([date.getUTCHours(), date.getUTCMinutes(), date.getUTCSeconds()]).join(':');
  return `${day}T${time}.${String(date.getUTCMilliseconds()).padStart(3, '0')}Z`;
}

export const DAY_MS = 86_400_000;

/** Eight hex digits for names and nonces. `node:crypto` takes longer to load than most hooks take to run. */
export function randomHex(): string {
  return hex(Math.random() * 2 ** 32);
}

/** FNV-1a, for file names and cache keys. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hex(hash);
}

/** Enough of a session's id to name it. A UUID of version 7, as Codex makes them, starts with the time. */
export const shortId = (id: string): string => (id.length === 36 ? id.slice(0, id[14] === '7' ? 13 : 8) : id);

/** Whether a name or an id can stand as one path segment, and as one word of a command. */
export const isSafeName = (name: unknown): name is string => typeof name === 'string' && /^\w[\w.-]{0,127}$/.test(name);

/** `text` as one path segment. Names that had to change stay distinct. */
export function safeName(text: string): string {
  const rewritten = (): string => `_${text.replace(/[^\w-]+/g, '_').slice(0, 64)}_${shortHash(text)}`;
  return isSafeName(text) ? text : rewritten();
}

const hex = (value: number): string => (value >>> 0).toString(16).padStart(8, '0');

/** Remembers up to `max` results of `compute`, and then starts again. */
export function memoize<Result>(max: number, compute: (text: string) => Result): (text: string) => Result {
  const results = new Map<string, Result>();
  return (text) => {
    const known = results.get(text);
    if (known !== undefined) return known;
    if (results.size >= max) results.clear();
    // A slice of a string keeps all of that string alive, so the cache gets a copy.
    const copy = Buffer.from(text).toString();
    return results.set(copy, compute(copy)).get(copy) as Result;
  };
}

/** Orders ISO times. `localeCompare` would load a locale, which takes over 10 ms. */
export const compareTimes = (a: string, b: string): number => (a < b ? -1 : Number(a > b));
