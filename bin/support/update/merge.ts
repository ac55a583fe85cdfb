/** Merges the user's edit of a file with ours. The imports of `base` and `theirs` have been carried already. */
import { type Hunk, hunksBetween, type Lines, mergeTexts } from './git-text.ts';
import { type Imports, mergeImports, withoutImports } from './merge-imports.ts';
import { misfits } from './misfits.ts';
import type { Release } from './release.ts';
import { isSource, namesIn, parse } from './syntax.ts';

export interface Versions<Each = string> {
  base: Each;
  theirs: Each;
  ours: Each;
}

/** The lines that the user wrote, and the variables and types that they name. */
export interface UsersLines {
  text: string;
  names: Set<string>;
}

/** Nothing if the two collide. */
export async function merge(versions: Versions, path: string, release: Release): Promise<string | undefined> {
  if (!isSource(path)) return mergeLines(versions, hunksBetween(versions.base, versions.theirs));

  const split: Versions<Imports> = {
    base: withoutImports(versions.base),
    theirs: withoutImports(versions.theirs),
    ours: withoutImports(versions.ours),
  };
  const bodies = { base: split.base.body, theirs: split.theirs.body, ours: split.ours.body };
  const hunks = hunksBetween(bodies.base, bodies.theirs);
  const body = mergeLines(bodies, hunks);
  if (body === undefined) return undefined;

  const lines = usersLines(bodies.theirs, hunks);
  const merged = mergeImports(split, { body, lines, path, release });
  return merged === undefined || (await misfits(versions, merged, lines)) ? undefined : merged;
}

const linesOf = (text: string): string[] => text.match(/.*\n|.+/g) ?? [];
const within = (text: string, { start, count }: Lines): string =>
  linesOf(text)
    .slice(start - 1, start - 1 + count)
    .join('');

/** What the user put before or after all of the file is set aside, so that it collides with nothing. */
function mergeLines({ base, theirs, ours }: Versions, hunks: Hunk[]): string | undefined {
  const shebang = (text: string): string => /^#!.*\n/.exec(text)?.[0] ?? '';
  const top = shebang(base) ? 1 : 0;
  const addedAfter = (line: number): string => {
    const hunk = hunks.find(({ before }) => before.count === 0 && before.start === line);
    return hunk ? within(theirs, hunk.after) : '';
  };
  const head = shebang(theirs) === shebang(base) ? addedAfter(top) : '';
  const foot = linesOf(base).length > top ? addedAfter(linesOf(base).length) : '';
  const middle = shebang(theirs) + theirs.slice(shebang(theirs).length + head.length, theirs.length - foot.length);

  const merged = middle === base ? ours : mergeTexts(base, middle, ours);
  if (merged === undefined) return undefined;
  // The user may have taken these lines from us.
  const unlessPresent = (text: string): string => (merged.includes(text) && !base.includes(text) ? '' : text);
  return shebang(merged) + unlessPresent(head) + merged.slice(shebang(merged).length) + unlessPresent(foot);
}

function usersLines(theirs: string, hunks: Hunk[]): UsersLines {
  const isTheirs = (line: number): boolean =>
    hunks.some(({ after }) => line >= after.start && line < after.start + after.count);
  const named = namesIn(parse(theirs)).filter((node) => isTheirs(node.range().start.line + 1));
  return {
    text: hunks.map(({ after }) => within(theirs, after)).join(''),
    names: new Set(named.map((node) => node.text())),
  };
}
