/** Reads and edits ROADMAP.md, and keeps it in step with the work. */
export { findRoadmap } from '../plans/index.ts';
export { Roadmap } from './document.ts';
export {
  editRoadmap,
  forgetGoals,
  type Goal,
  isMidMerge,
  readRoadmap,
  readTracking,
  TRACKING_FORMAT,
  type Tracking,
} from './file.ts';
export { isSameWork, sharesWords } from './matching.ts';
export { applyProgress, driftOf, syncCommits, syncTaskFile, taskFileOf, tickNamed } from './sync.ts';
