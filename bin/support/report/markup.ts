/** Pieces of HTML that the parts of the page share. */
import { oneLine } from '../../../lib/text.ts';
import type { Background } from './experiment.ts';

export const escapedBlock = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
export const escaped = (text: string): string => escapedBlock(oneLine(text));

export const laneColour = (index: number): string => `var(--c${index % 4})`;

export function laneHeading(lane: string, index: number, { descriptions }: Background): string {
  const name = `<b class="key"><i style="background:${laneColour(index)}"></i>${escaped(lane)}</b>`;
  return `${name}<div>${escaped(descriptions.get(lane) ?? '')}</div>`;
}
