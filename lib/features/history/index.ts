/** The archive of each session's conversation, which outlasts a compaction and the client's own transcripts. */
export { archiveSession, unreadBytes } from './archive.ts';
export { type Entry, isMessage } from './entries.ts';
export { markForgotten, removeArchives, rewriteArchives } from './erase.ts';
export { frequentTerms } from './frequent.ts';
export { queryJson, topUpIndex, withHistory } from './indexing.ts';
export { DEFERRED, endInBackground } from './later.ts';
export { catchUp, clearPending, isPending, markPending, PENDING_FORMAT, pendingSessions } from './pending.ts';
export {
  ARCHIVE_FORMAT,
  archivedIds,
  archiveFile,
  FORGOTTEN_FORMAT,
  forgottenIds,
  hasHistory,
  isForgotten,
  readArchive,
} from './store.ts';
export { termList } from './terms.ts';
export { entryText, splitBefore, turnsOf } from './turns.ts';
