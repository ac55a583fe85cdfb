/** The map of a project. */
export { renderTree } from './build.ts';
export { markTreeStale } from './stale.ts';
export { currentTree } from './store.ts';
