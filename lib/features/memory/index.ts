/** Learnings: storing them, finding them and telling the model. */
export {
  hasLearnings,
  indexFile,
  LEARNINGS_FORMAT,
  learningsFile,
  SHARED_LEARNING_FORMAT,
  sharedDir,
  sharedRecords,
  withMemory,
} from './database.ts';
export {
  isStale,
  KINDS,
  type Kind,
  type Learning,
  type Lesson,
  MAX_LEARNING_CHARS,
  noteOf,
  ORIGINS,
} from './learning.ts';
export { everyLearning, fixesFor, learningById, type Match, recall, search, standingLearnings } from './recall.ts';
export { type Learned, learn, learnFromSession, unannouncedNotes } from './store.ts';
export { tell } from './tell.ts';
