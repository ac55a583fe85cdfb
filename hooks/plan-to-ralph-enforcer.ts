#!/usr/bin/env -S npx tsx
/** Denies code edits after a plan is approved, until Ralph is started on it. */
import * as z from 'zod/mini';
import { codeWrittenBy, NOTES } from '../lib/edits.ts';
import { defineHook, deny } from '../lib/index.ts';
import { pendingPlan } from '../lib/ralph/plan.ts';
import { activeRun } from '../lib/ralph/store.ts';

export default defineHook(import.meta, {
  // It changes an everyday flow, so the user has to ask for it.
  enabled: false,
  options: {
    /** The endings of files that may still be written. */
    notes: z._default(z.array(z.string()), NOTES),
  },
  needs: ['ralph-loop'],

  async PreToolUse(event, { session, project, options }) {
    if (!pendingPlan(session).read().text || activeRun(session)) return;
    if (!(await codeWrittenBy(event, project.root, options.notes))) return;
    return deny(
      'In this project an approved plan is carried out by Ralph. End your turn, and ask the user to type /ralph to start (with --check "CMD" to verify each step), or /ralph stop to lift this gate.',
    );
  },
});
