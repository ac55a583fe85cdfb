#!/usr/bin/env -S npx tsx
/** Denies the main thread's edits to code during a run. It is a guard rail, not a sandbox. */
import { defineHook, deny, EDIT_TOOLS, SHELL_TOOLS } from 'hookline';
import { activeRun, briefing, codeWrittenBy, limitReached, NOTES } from 'hookline/ralph';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: [...EDIT_TOOLS, ...SHELL_TOOLS],
  options: {
    /** The endings of files that the main thread may still write. The default is .md, .txt, .rst, .adoc and .log. */
    notes: z._default(z.array(z.string()), NOTES),
  },
  needs: ['ralph-loop'],

  async PreToolUse(event, { session, project, options }) {
    const run = !event.agent_id && activeRun(session);
    const file = run && codeWrittenBy(event, project.root, options.notes, run.file);
    if (!file) return;
    const next = limitReached(run) ? '' : `\n${await briefing(project.root, run)}`;
    return deny(
      `In a Ralph run only subagents change code, and this would change ${file === '.' ? 'the project' : file}.${next}`,
    );
  },
});
