/** Finds where the files of one release are in the next. */
import { posix } from 'node:path';
import type { Release } from './release.ts';

/** Of the sum of two shares: of a file's exports, and of its lines. */
const MIN_LIKENESS = 0.7;

/** The library and the commands. A hook's name is public, so a hook never moves. */
export const isLibrary = (path: string): boolean => /^(lib|bin)\//.test(path);

/** Gives a function from a path of `before` to the same file in `after`, or to nothing if it is gone. */
export function findMoves(before: Release, after: Release): (path: string) => string | undefined {
  const arrivals = [...after.texts.keys()].filter((path) => isLibrary(path) && !before.texts.has(path));
  const moves = new Map<string, string | undefined>();

  const likeness = (from: string, to: string): number =>
    shareOf(before.declaredIn(from), after.declaredIn(to)) + shareOf(linesOf(before, from), linesOf(after, to));
  const likest = (from: string): string | undefined =>
    arrivals
      .filter((to) => posix.extname(to) === posix.extname(from))
      .map((to) => ({ to, score: likeness(from, to) }))
      .sort((a, b) => b.score - a.score)
      .find(({ score }) => score >= MIN_LIKENESS)?.to;

  return (path) => {
    if (after.texts.has(path)) return path;
    if (!moves.has(path)) moves.set(path, isLibrary(path) ? likest(path) : undefined);
    return moves.get(path);
  };
}

/** Short lines are alike in any two files. */
const linesOf = ({ texts }: Release, path: string): string[] => texts.get(path)?.match(/\S.{15,}/g) ?? [];

function shareOf(items: string[], others: string[]): number {
  const present = new Set(others);
  return items.filter((item) => present.has(item)).length / (items.length || 1);
}
