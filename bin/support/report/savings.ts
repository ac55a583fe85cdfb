/** What the hooks kept out of the model's context and what they put in, in characters, as the log measured them. */
import { asNumber, type Fields } from '../../../lib/values.ts';

/** `charged_chars` are what the model read or searched again after a hook's answer. */
export const NO_CHARS = { injected_chars: 0, avoided_chars: 0, charged_chars: 0 };
export type Chars = typeof NO_CHARS;

export function addChars(total: Chars, { type, action, chars, avoided_chars }: Fields): void {
  if (type === 'charge') total.charged_chars += asNumber(chars);
  // The model never sees a notice.
  if (type !== 'hook' || action === 'notice') return;
  total.injected_chars += asNumber(chars);
  total.avoided_chars += asNumber(avoided_chars);
}

export const netChars = (total: Chars): number => total.avoided_chars - total.injected_chars - total.charged_chars;
