#!/usr/bin/env -S npx tsx
/** Saves a last handoff, closes the session's registry row, and prunes old caches and dead locks. */
import { defineHook } from 'hookline';
import { pruneCaches, pruneForgotten, pruneLeftovers, pruneSessions } from 'hookline/cleanup';
import { saveHandoff } from 'hookline/handoff';
import { unregister } from 'hookline/registry';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  options: {
    /** Days until an unused cache goes. It is rebuilt when needed. */
    cacheDays: z._default(z.number().check(z.minimum(1)), 14),
    /** Days until an ended session's log, handoff and archive go. 0 keeps them for ever. */
    retentionDays: z._default(z.number().check(z.minimum(0)), 0),
  },
  // It prunes what these write of a forgotten session.
  runsAfter: ['periodic-extract', 'session-outcome', 'session-archive'],
  timeoutSeconds: 40,

  async SessionEnd({ reason }, { session, project, options }) {
    try {
      await saveHandoff(session, reason);
    } finally {
      await unregister(project, session.id, reason);
    }
    pruneForgotten(project);
    pruneLeftovers(project);
    pruneCaches(project, options.cacheDays);
    if (options.retentionDays > 0) await pruneSessions(project, options.retentionDays);
  },
});
