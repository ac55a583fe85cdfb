/** Translates an event of Codex into the events that Claude Code would have sent. */
import { resolve } from 'node:path';
import { asFields, asText, type Fields } from '../../values.ts';
import { lastInTranscript } from '../read.ts';
import { withSlashCommand } from './transcript.ts';

export function translateEvent(event: Fields): Fields[] {
  const { hook_event_name: name, tool_name, agent_id } = event;
  if (tool_name === 'apply_patch') return editsIn(event);
  if (tool_name === 'Bash' && name === 'PostToolUse') return [afterCommand(event)];
  // A subagent's prompt is not the user's, and its compaction is not the session's.
  if (agent_id && !tool_name && !asText(name).startsWith('Subagent')) return [];
  return [name === 'UserPromptSubmit' ? { ...event, prompt: withSlashCommand(asText(event.prompt)) } : event];
}

/** Only the transcript has the exit code. */
function afterCommand({ tool_response, ...event }: Fields): Fields {
  const id = asText(event.tool_use_id);
  const error = lastInTranscript(asText(event.transcript_path), new RegExp(id.replace(/\W/g, '.')), (step) =>
    step.kind === 'result' && step.call.id === id && step.status !== 'ok' ? step.text : undefined,
  );
  if (error) return { ...event, hook_event_name: 'PostToolUseFailure', error };
  return { ...event, tool_response: { stdout: asText(tool_response), stderr: '', interrupted: false } };
}

/** A patch is a Write of each file that it adds, and an Edit of each that it changes, deletes or moves. */
function editsIn({ tool_response, ...event }: Fields): Fields[] {
  const callOf = (tool_name: string, path: string, input: Fields, result: Fields): Fields => ({
    ...event,
    tool_name,
    tool_input: { file_path: resolve(asText(event.cwd), path.trim()), ...input },
    tool_response: tool_response === undefined ? undefined : result,
  });
  const sections = asText(asFields(event.tool_input).command).split(/^[^\S\n]*\*\*\* (?=\w+ File: |Move to: )/m);
  return sections.slice(1).map((section) => {
    const [header = '', ...lines] = section.split(/\r?\n/);
    const path = header.slice(header.indexOf(':') + 1);
    const textOf = (signs: RegExp): string =>
      lines.flatMap((line) => (signs.test(line) ? line.slice(1) : [])).join('\n');
    if (!header.startsWith('Add')) {
      const change = { old_string: textOf(/^[ -]/), new_string: textOf(/^[ +]/) };
      return callOf('Edit', path, change, { structuredPatch: [{ lines }] });
    }
    const content = `${textOf(/^\+/)}\n`;
    return callOf('Write', path, { content }, { type: 'create', content });
  });
}
