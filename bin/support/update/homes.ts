/** Finds where the next release has an export of the installed one, if it still has it with the same meaning. */
import { changesSince } from './changes.ts';
import { findMoves, isLibrary } from './moves.ts';
import type { Origin, Release } from './release.ts';
import { isCompatible } from './syntax.ts';

const API = 'lib/index.ts';
const isEntry = (path: string): boolean => /^lib\/features\/[^/]+\/index\.ts$/.test(path);

/** A look at the text spares most files the parser. */
function mayExport({ texts }: Release, path: string, name: string): boolean {
  const text = texts.get(path) ?? '';
  return text.includes(name) || /export\s*(type\s*)?\*/.test(text);
}

const declares = (release: Release, path: string, name: string): boolean =>
  mayExport(release, path, name) && release.declaredIn(path).includes(name);

export interface Home {
  name: string;
  /** Every file that exports it: the public API first, then entry files, and last the one that declares it. */
  paths: string[];
}

export interface Homes {
  before: Release;
  after: Release;
  moved(path: string): string | undefined;
  /** Nothing if the export is gone, or has changed for a file that has the text `user`. */
  homeOf(origin: Origin, user: string): Home | undefined;
}

/** `count` is the number of entries of `CHANGES` that `before` has. */
export function findHomes(before: Release, after: Release, count: number | undefined): Homes {
  const { renamed, changed, changedFor } = changesSince(count);
  const moved = findMoves(before, after);
  const library = [...after.texts.keys()].filter(isLibrary);

  function successorOf(path: string, name: string): Origin | undefined {
    const inSameFile = after.exportsOf(moved(path) ?? '').get(name);
    if (inSameFile) return inSameFile;
    // A file that had this name already means something else by it.
    const hadIt = [...before.texts.keys()].filter((each) => declares(before, each, name)).map(moved);
    const gainedIt = library.filter((each) => !hadIt.includes(each) && declares(after, each, name));
    return gainedIt.length === 1 ? after.exportsOf(gainedIt[0] ?? '').get(name) : undefined;
  }

  function homeOf(origin: Origin, user: string): Home | undefined {
    let { name } = origin;
    while (renamed[name] && !after.exportsOf(moved(origin.path) ?? '').has(name)) name = renamed[name] as string;
    const successor = successorOf(origin.path, name);
    if (!successor) return undefined;

    const offers = (path: string): boolean =>
      mayExport(after, path, name) && after.exportsOf(path).get(name)?.path === successor.path;
    // What was public stays compatible, however its types are spelled.
    const wasPublic = before.exportsOf(API).get(origin.name)?.path === origin.path && offers(API);
    const isReshaped = !wasPublic && !isCompatible(origin.signature, successor.signature);
    if (isReshaped || changed.includes(origin.name) || changedFor[origin.name]?.test(user)) return undefined;
    return { name, paths: [...[API, ...library.filter(isEntry)].filter(offers), successor.path] };
  }

  return { before, after, moved, homeOf };
}
