/** Snapshots of a working folder, and the changes between them. They are kept apart from the user's repository. */
export { applyChanges } from './apply.ts';
export { netOf, type PatchState, patchOf, stateOfPatch } from './carry.ts';
export {
  type Change,
  changesBetween,
  contentOf,
  ignoredPaths,
  reversed,
  snapshotFailure,
  snapshotOfCommit,
} from './changes.ts';
export { buildCommit } from './commit.ts';
export { runHook } from './commit-hooks.ts';
export { isPublished, publishCommit, stageForUser, unstage } from './publish.ts';
export { commandsSince, pathsMovedBetween, type Refs, refsOf } from './refs.ts';
export { keep, kept, type Place, SNAPSHOT_FORMAT } from './repo.ts';
export { takeSnapshot } from './take.ts';
export { discardedBy, leftOutOfCommit, onlyCopyIn, uncommittedIn, undoneIn } from './uncommitted.ts';
