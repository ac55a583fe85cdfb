#!/usr/bin/env -S npx tsx
/** Keeps each session's redacted conversation for `hookline history`, and tells the model that it can search there. */
import { clientProcess, commandForModel, commandLine, context, defineHook, isPlugin } from 'hookline';
import {
  archiveSession,
  catchUp,
  clearPending,
  DEFERRED,
  endInBackground,
  hasHistory,
  markPending,
  pendingSessions,
  topUpIndex,
  unreadBytes,
} from 'hookline/history';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  options: {
    /** Whether to tell the model, in one line, that it can search. */
    tellModel: z._default(z.boolean(), true),
    /** With more of the transcript unread, a compaction or an exit is not held up, and the work is done after it. */
    deferMegabytes: z._default(z.number().check(z.minimum(0)), 25),
  },
  timeoutSeconds: 40,
  alone: { event: 'SessionEnd' },

  async SessionStart({ source, cwd }, { session, project, options }) {
    markPending(session, await clientProcess());
    // PreCompact may have left this to us, or the transcript may have lagged behind.
    if (source === 'compact') archiveSession(session);
    // A client that was killed sent no SessionEnd.
    for (const other of await pendingSessions(project, session.id)) {
      if (!other.isLive) catchUp(other);
    }

    // A resumed session has been told already.
    if (!options.tellModel || source === 'resume' || source === 'fork' || !hasHistory(project)) return;
    const command = commandForModel(session, cwd || project.root, 'history "WORDS"');
    const where = source === 'compact' ? 'before this compaction or in an earlier session' : 'in an earlier session';
    return context(`If you need something that was said or done ${where}, search for it: ${command}`);
  },

  PreCompact(_event, { session, options }) {
    if (unreadBytes(session) <= options.deferMegabytes * 1e6) archiveSession(session);
  },

  async SessionEnd({ reason }, { session, project, options }) {
    if (reason === DEFERRED) {
      // The session may have been resumed by now, so it stays pending.
      archiveSession(session);
    } else if (unreadBytes(session) > options.deferMegabytes * 1e6) {
      markPending(session);
      await endInBackground(session, 'session-archive');
    } else {
      archiveSession(session);
      clearPending(project, session.id);
      // Recall asks the index which words are frequent, also where nobody ever searches.
      await topUpIndex(project);
    }
  },

  // A plugin is updated by the client, with no `update` to say what is new.
  advise({ project }) {
    if (!isPlugin() || hasHistory(project)) return [];
    const search = commandLine(project.root, 'history WORDS');
    return [
      `Each session's redacted conversation is kept in .claude/state/hookline/history/, also after Claude Code deletes its transcript. To search it: ${search}\nTo keep none, put "session-archive": { "enabled": false } in ~/.claude/hookline.json`,
    ];
  },
});
