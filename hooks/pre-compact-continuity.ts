#!/usr/bin/env -S npx tsx
/** Saves a handoff before every compaction, from the facts in the transcript. */
import { defineHook, type Memo, type Session } from 'hookline';
import { isInteractive } from 'hookline/client';
import type { Compaction } from 'hookline/handoff';

export default defineHook(import.meta, {
  needs: ['session-start-continuity'],
  timeoutSeconds: 50,

  async PreCompact({ trigger }, { session }) {
    const { saveHandoff } = await import('hookline/handoff');
    await saveHandoff(session, 'compact');
    compaction(session).update(() => ({
      stage: 'summarising',
      summary: undefined,
      mayFollowRewind: trigger === 'manual' && isInteractive(),
    }));
  },

  // A rewind just before /compact reaches the transcript only afterwards, so a handoff in doubt is held until now.
  async UserPromptSubmit({ cwd }, { session }) {
    if (compaction(session).read().stage !== 'held') return;
    const { handBack, saveHandoff } = await import('hookline/handoff');
    await saveHandoff(session, 'compact');
    return handBack(session, cwd);
  },
});

const compaction = (session: Session): Memo<Compaction> => session.memo<Compaction>('compaction', {});
