/** The map of a project. */

export { isManifest, isTaskFile } from '../../toolchains/index.ts';
export { renderTree } from './build.ts';
export { currentTree, markTreeStale } from './store.ts';
