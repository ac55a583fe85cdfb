/** Reads and edits ROADMAP.md, and keeps it in step with the work. */
export { findRoadmap } from '../plans/index.ts';
export { driftOf, quote, syncCommits } from './commits.ts';
export { isSameTitle, Roadmap } from './document.ts';
export * from './file.ts';
export { applyProgress, syncTaskFile, taskFileOf } from './progress.ts';
