#!/usr/bin/env -S npx tsx
/** Denies code edits after a plan is approved, until Ralph is started on it. */
import { defineHook, deny, EDIT_TOOLS, SHELL_TOOLS } from 'hookline';
import { activeRun, codeWrittenBy, NOTES, pendingPlan } from 'hookline/ralph';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: [...EDIT_TOOLS, ...SHELL_TOOLS],
  // It changes an everyday flow, so the user has to ask for it.
  enabled: false,
  options: {
    /** The endings of files that may still be written. The default is .md, .txt, .rst, .adoc and .log. */
    notes: z._default(z.array(z.string()), NOTES),
  },
  needs: ['ralph-loop'],

  PreToolUse(event, { session, project, options }) {
    if (!pendingPlan(session).read().text || activeRun(session)) return;
    if (!codeWrittenBy(event, project.root, options.notes)) return;
    return deny(
      'In this project an approved plan is carried out by Ralph. End your turn, and ask the user to type /ralph to start (with --check "CMD" to verify each step), or /ralph stop to lift this gate.',
    );
  },
});
