#!/usr/bin/env -S npx tsx
/** Saves a handoff before every compaction, from the facts in the transcript. */
import { saveHandoff } from '../lib/features/handoff/index.ts';
import { defineHook } from '../lib/index.ts';

export default defineHook(import.meta, {
  needs: ['session-start-continuity'],
  timeoutSeconds: 50,

  async PreCompact(_event, { session }) {
    await saveHandoff(session, 'compact');
  },
});
