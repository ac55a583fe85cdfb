/** Shares the room for context among the scripts of an event. */
import { clip } from '../text.ts';

/** The client swaps context of over 10,000 characters for a preview and a file path. */
export const CONTEXT_BUDGET = 9000;
export const SEPARATOR = '\n\n';

/** Room for each text: short ones stay whole, and long ones split the rest evenly. */
export function shareBudget(lengths: number[]): number[] {
  const rooms = [...lengths];
  let left = CONTEXT_BUDGET - SEPARATOR.length * (lengths.length - 1);
  const shortestFirst = [...lengths.entries()].sort((a, b) => a[1] - b[1]);
  for (const [rank, [index, length]] of shortestFirst.entries()) {
    const room = Math.min(length, Math.floor(left / (lengths.length - rank)));
    rooms[index] = room;
    left -= room;
  }
  return rooms;
}

export function fit(text: string, room: number): string {
  const note = ' [cut to fit]';
  return text.length <= room ? text : clip(clip(text, room - note.length) + note, room);
}
