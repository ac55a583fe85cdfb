/** Works out which files `init` or `update` has to change, without changing anything. */
import { lstatSync } from 'node:fs';
import { decode, encodeLike } from '../../../lib/files/encoding.cjs';
import { objectionTo } from '../../../lib/files/own.cjs';
import { lineEnding } from '../../../lib/files/text-file.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { mergeTexts } from '../update/git-text.ts';
import { originalTexts } from '../update/originals.ts';
import { type Edit, pathNamed } from '../update/take.ts';
import { ownFile, readOwnFile, withLf } from './files.ts';
import { isStub, recordedFiles } from './shipped.ts';
import { readReceipt, type Target } from './target.ts';

/** What becomes of one file, which is named by its path from the install. */
export interface Change {
  path: string;
  /** With the last three, the user's version is backed up. */
  fate: 'added' | 'refreshed' | 'removed' | 'merged' | 'kept' | 'orphaned' | 'taken' | 'unmerged' | 'obsolete';
  /** The next contents, or `null` to delete the file. Without it, the file stays as it is. */
  contents?: string | Buffer | null;
  edit?: Edit;
}

export const needsBackup = ({ fate }: Change): boolean => ['taken', 'unmerged', 'obsolete'].includes(fate);

/** `take` has the user's names for the files whose edits are to give way to ours. */
export function planFiles(target: Target, shipped: Map<string, string>, take: string[]): Change[] {
  const recorded = recordedFiles(target, readReceipt(target));
  const originals = originalTexts(target, shipped);
  const paths = [...new Set([...shipped.keys(), ...Object.keys(recorded)])].sort();
  const taken = take.map((name) => pathNamed(target, name, paths));
  const reachable = paths.filter((path) => !objectionTo(ownFile(target, path), true));
  return reachable.flatMap((path): Change | [] => {
    const latest = shipped.get(path);
    const bytes = readOwnFile(target, path);
    if (!bytes) return planMissing(target, path, latest);

    const hash = hashOf(bytes.toString());
    if (latest !== undefined && hash === hashOf(latest)) return [];
    if (hash === recorded[path]) return planUnedited(path, latest);

    const edit = { bytes, base: originals.get(recorded[path] ?? '') };
    if (taken.includes(path)) return { path, fate: 'taken', contents: latest ?? null, edit };
    // A file that we never installed is the user's own. The hooks cannot start without the stubs, though.
    if (!recorded[path] && !isStub(path)) return { path, fate: 'kept' };
    return planEdited(path, latest, edit);
  });
}

/** Something that is no plain file, such as a link, stays in its place. */
function planMissing(target: Target, path: string, latest: string | undefined): Change | [] {
  if (latest === undefined) return [];
  const isOccupied = lstatSync(ownFile(target, path), { throwIfNoEntry: false });
  return isOccupied ? { path, fate: 'kept' } : { path, fate: 'added', contents: latest };
}

const planUnedited = (path: string, latest: string | undefined): Change =>
  latest === undefined ? { path, fate: 'removed', contents: null } : { path, fate: 'refreshed', contents: latest };

function planEdited(path: string, latest: string | undefined, edit: Edit): Change {
  if (latest === undefined) {
    const isLibrary = /^(lib|bin|retired)\//.test(path);
    return isLibrary ? { path, fate: 'obsolete', contents: null, edit } : { path, fate: 'orphaned' };
  }
  if (edit.base === latest) return { path, fate: 'kept' };

  const theirs = decode(edit.bytes);
  const merged = edit.base === undefined ? undefined : mergeTexts(edit.base, withLf(theirs), latest);
  if (merged === undefined) return { path, fate: 'unmerged', contents: latest, edit };
  return { path, fate: 'merged', contents: encodeLike(merged.replaceAll('\n', lineEnding(theirs)), edit.bytes), edit };
}
