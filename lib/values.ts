/** Narrowing for values of unknown shape: tool payloads, transcript records and caught errors. */

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export const asFields = (value: unknown): Fields => (isFields(value) ? value : {});
export const asText = (value: unknown): string => (typeof value === 'string' ? value : '');
export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const asNumber = (value: unknown): number => (Number.isFinite(Number(value)) ? Number(value) : 0);

export const errorCode = (error: unknown): string => asText(asFields(error).code);
export const errorMessage = (error: unknown): string => asText(asFields(error).message) || String(error);

/** The object that `json` holds, or nothing if it holds anything else. */
export function parseFields(json: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(json);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Adds `item` at the end, and drops an earlier one like it, and the oldest beyond `max`. */
export function keepLatest<Item>(items: Item[], item: Item, max: number, isSame?: (other: Item) => boolean): void {
  const index = isSame ? items.findLastIndex(isSame) : -1;
  if (index >= 0) items.splice(index, 1);
  items.push(item);
  if (items.length > max) items.shift();
}
