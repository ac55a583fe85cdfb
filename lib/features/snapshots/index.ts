/** Snapshots of a working folder, and the changes between them. They are kept apart from the user's repository. */
export { applyChanges } from './apply.ts';
export { changesByPatch, patchOf, replay, stageForUser } from './carry.ts';
export { type Change, changesBetween, contentOf, reversed } from './changes.ts';
export { buildCommit, type Draft, draftCommit, isMadeFrom, runHook, unstagedBeside } from './commit.ts';
export { isPublished, publishCommit } from './publish.ts';
export { commandsSince, pathsMovedBetween, type Refs, refsOf } from './refs.ts';
export { keep, kept, type Place, SNAPSHOT_FORMAT } from './repo.ts';
export { ignoredPaths, snapshotFailure, snapshotOfCommit, takeSnapshot } from './take.ts';
export {
  discardedIn,
  ignoredGoneSince,
  leftOutOfCommit,
  movedInSince,
  uncommittedBefore,
  uncommittedIn,
  undoneIn,
} from './uncommitted.ts';
