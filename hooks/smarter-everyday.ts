#!/usr/bin/env -S npx tsx
/** Starts a session or a subagent with what the user asked to have remembered, and what several sessions confirmed. */
import { type Answer, defineHook, type Session } from 'hookline';
import { hasLearnings, isStale, standingLearnings, tell, withMemory } from 'hookline/memory';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  options: { maxLearnings: z._default(z.number(), 6) },
  needs: ['periodic-extract', 'pre-compact-extract'],

  SessionStart({ source }, { session, options }) {
    if (source !== 'fork') return standingNotes(session, options.maxLearnings, 'learnings');
  },

  // A subagent sees nothing of what its parent was told. One that is resumed has had its notes.
  SubagentStart({ agent_id }, { session, options }) {
    return standingNotes(session, options.maxLearnings, `learnings${agent_id}`);
  },
});

async function standingNotes(session: Session, max: number, list: string): Promise<Answer | undefined> {
  const { project } = session;
  if (!hasLearnings(project)) return;
  const standing = await withMemory(project, (memory) => standingLearnings(memory, max * 2), 3000);
  // A lesson about files that have changed waits for a prompt that it fits. What someone asked for does not.
  const current = standing.filter(
    (learning) => learning.origin === 'request' || learning.standing || !isStale(project.root, learning),
  );
  return tell(session, 'Standing notes for this project, each with its source:', current.slice(0, max), list);
}
