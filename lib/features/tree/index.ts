/** The map of a project. */
export { renderTree } from './build.ts';
export { MANIFEST } from './manifests.ts';
export { currentTree, markTreeStale } from './store.ts';
