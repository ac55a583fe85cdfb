#!/usr/bin/env -S npx tsx
/** Starts a session with what the user asked to have remembered, and what evidence has confirmed more than once. */
import * as z from 'zod/mini';
import { hasLearnings, isStale, standingLearnings, tell, withMemory } from '../lib/features/memory/index.ts';
import { defineHook } from '../lib/index.ts';

export default defineHook(import.meta, {
  options: { maxLearnings: z._default(z.number(), 6) },
  needs: ['periodic-extract', 'pre-compact-extract'],

  async SessionStart({ source }, { session, project, options }) {
    if (source === 'fork' || !hasLearnings(project)) return;
    const standing = await withMemory(project, (memory) => standingLearnings(memory, options.maxLearnings * 2), 3000);
    // A lesson about files that have changed waits for a prompt that it fits. What someone asked for does not.
    const current = standing.filter(
      (learning) => learning.origin === 'request' || learning.standing || !isStale(project.root, learning),
    );
    return tell(
      session,
      'Standing notes for this project, each with its source:',
      current.slice(0, options.maxLearnings),
    );
  },
});
