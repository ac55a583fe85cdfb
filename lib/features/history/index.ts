/** The archive of each session's conversation, which outlasts a compaction and the client's own transcripts. */
export { archiveSession, unreadBytes } from './archive.ts';
export { dropRow, withSearchIndex } from './database.ts';
export { type Entry, isMessage } from './entries.ts';
export { blankInArchive, markForgotten, removeArchives } from './erase.ts';
export { catchUp, clearPending, isPending, markPending, pendingSessions } from './pending.ts';
export { archiveDir, archivedIds, archiveFile, forgottenIds, hasHistory, isForgotten, readArchive } from './store.ts';
