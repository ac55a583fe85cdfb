/**
 * Follows the keys of runs that Hookline 0.1 stored: `<label or title> #<n>`, counted over the ordinary boxes that have
 * none below them. The patterns have to stay as that release has them.
 */

import { isCopyOf, redact } from '../../../redact.ts';
import { plainText } from '../../markdown/index.ts';
import { andAbove } from './collect.ts';
import type { Box } from './markdown-outline.ts';

const ID =
  /^\[?([A-Z][A-Z0-9]*(?:[-_][A-Z]*\d+)+(?:\.\d+)*|T\d+(?:\.\d+)*|\d+(?:\.\d+)+)\]?(?:[:.)]\s*|\s+(?:[-–—]\s+)?)/;
const LABELLED_ID = /^([A-Za-z]+\d+|\d+)[:.)]\s+/;

export function boxWithPlainKey(boxes: Box[], key: string): Box | undefined {
  const ordinary = boxes.filter(({ item }) => item.ticked !== undefined);
  const parents = new Set(ordinary.flatMap(({ item }) => andAbove(item.parent)));
  const counts = new Map<string, number>();
  for (const box of ordinary.filter(({ item }) => !parents.has(item))) {
    const text = plainText(box.item.text);
    const label = (ID.exec(text) ?? LABELLED_ID.exec(text))?.[1];
    const name = label ?? text.replace(/(?<!\s)\s*\((?:depends|check:).*\)$/i, '');
    const masked = redact(name);
    const count = (counts.get(masked) ?? 0) + 1;
    counts.set(masked, count);
    if (isCopyOf(key, `${name} #${count}`)) return box;
  }
  return undefined;
}
