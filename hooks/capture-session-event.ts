#!/usr/bin/env -S npx tsx
/** Logs each session's start, tool calls and end. */
import {
  asFields,
  asText,
  defineHook,
  type EventOf,
  editedFile,
  type Fields,
  type HookContext,
  headOf,
  isShellTool,
  oneLine,
  projectPath,
  redact,
  withoutContents,
} from 'hookline';
import { clientName, linesChanged } from 'hookline/client';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  options: {
    /** The longest summary of a tool's input. */
    summaryChars: z._default(z.number(), 200),
  },
  // `session_end` closes the log.
  runsAfter: { SessionEnd: ['*'] },
  alone: { arguments: { start: 'SessionStart', end: 'SessionEnd' } },

  async SessionStart({ source, cwd, transcript_path }, { session, project }) {
    const head = await headOf(session);
    session.log('session_start', {
      source,
      client: clientName(),
      cwd: cwd || project.root,
      transcript_path: transcript_path || null,
      git_metadata: head
        ? { branch: head.branch, base_commit: head.commit, timestamp: new Date().toISOString() }
        : null,
    });
  },

  PostToolUse: logToolUse,
  PostToolUseFailure: logToolUse,

  SessionEnd({ reason }, { session }) {
    session.log('session_end', { reason });
  },
});

function logToolUse(
  event: EventOf<'PostToolUse'> | EventOf<'PostToolUseFailure'>,
  { session, project, options }: HookContext<{ summaryChars: number }>,
): void {
  const { tool_name, tool_input, tool_use_id, duration_ms, agent_id, agent_type } = event;
  session.log('tool_use', {
    tool_name,
    tool_use_id,
    ok: event.hook_event_name === 'PostToolUse',
    duration_ms: duration_ms ?? null,
    agent_id,
    agent_type,
    summary: oneLine(redact(summarize(tool_name, tool_input, project.root)), options.summaryChars),
    ...(editedFile(tool_name, tool_input) && event.tool_response ? linesChanged(asFields(event.tool_response)) : {}),
  });
}

/** Inputs that say what a call was about. Any other may hold a file's contents, so only its name is logged. */
const TELLING = ['subagent_type', 'description', 'subject', 'taskId', 'status', 'skill', 'pattern', 'query', 'url'];

function summarize(tool: string, input: Fields, root: string): string {
  if (isShellTool(tool)) return withoutContents(asText(input.command).slice(0, 10_000));
  const path = asText(input.file_path ?? input.notebook_path ?? input.path);
  const parts = [...TELLING.map((key) => asText(input[key])), path && projectPath(root, path)];
  return parts.filter(Boolean).join(' ') || Object.keys(input).join(', ');
}
