#!/usr/bin/env -S npx tsx
/** Saves a handoff before every compaction. session-start-continuity gives it back. */
import { defineHook } from 'hookline';
import { isInteractive } from 'hookline/client';
import { compactionOf, saveHandoff } from 'hookline/handoff';

export default defineHook(import.meta, {
  needs: ['session-start-continuity'],
  timeoutSeconds: 50,

  async PreCompact({ trigger }, { session }) {
    await saveHandoff(session, 'compact');
    const mayFollowRewind = trigger === 'manual' && isInteractive();
    compactionOf(session).update(() => ({ stage: 'summarising', summary: undefined, mayFollowRewind }));
  },
});
