/** Snapshots of a working folder, and the changes between them. They are kept apart from the user's repository. */
export { commitDetached } from './adopt.ts';
export { applyChanges, patchOf, replay } from './carry.ts';
export { type Change, changesBetween, contentOf, reversed } from './changes.ts';
export { commitChanges, type Rewrite } from './commit.ts';
export { keep, kept, type Place } from './repo.ts';
export { ignoredPaths, snapshotOfCommit, takeSnapshot } from './take.ts';
export { overwrittenIn, uncommittedIn, undoneIn } from './uncommitted.ts';
