import { asFields, asList, asNumber, type Fields } from '../../values.ts';

export const TOKEN_FIELDS = [
  'input_tokens',
  'output_tokens',
  'cache_read_input_tokens',
  'cache_creation_input_tokens',
] as const;
export type Usage = Record<(typeof TOKEN_FIELDS)[number], number>;

/** A message's tokens, in the order of `TOKEN_FIELDS`. Its own counts leave out those of an advisor. */
export function tokensOf(usage: Fields): number[] {
  if (!usage.iterations) return TOKEN_FIELDS.map((field) => asNumber(usage[field]));
  const advice = asList(usage.iterations)
    .map(asFields)
    .filter(({ type }) => type === 'advisor_message');
  return TOKEN_FIELDS.map((field) => [usage, ...advice].reduce((total, part) => total + asNumber(part[field]), 0));
}
