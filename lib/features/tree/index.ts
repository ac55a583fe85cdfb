/** The map of a project. */
export type { Folder, Tree } from './build.ts';
export { markTreeStale } from './stale.ts';
export { currentTree } from './store.ts';
