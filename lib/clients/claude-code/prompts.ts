/** Tells what a person typed from what the client wrote in their name. */
import { asFields, type Fields } from '../../values.ts';
import { contentText } from './tools.ts';

const INJECTED =
  /<(system[-_]\w+|task-notification|ide_\w+|local-command-\w+|bash-(?:input|stdout|stderr)|user-prompt-submit-hook|(?:teammate|agent|cross-session)-message)\b[^>]*>[\s\S]*?<\/\1>|^<(?:task-notification|system-reminder)>[\s\S]*|\[Image: (?:source|original)\b.*\]/g;
const GENERATED =
  /^(?:\[Request interrupted|\[SYSTEM NOTIFICATION|\w+ hook (?:feedback|blocking error)|This session is being continued from|Caveat: The messages below|Warmup$)/;

/** The person's own words, or an empty string. A slash command comes back as typed, less our plugin's prefix. */
export function typedText(prompt: string): string {
  const isTagged = prompt.includes('</') || prompt.startsWith('<') || prompt.includes('[Image: ');
  const text = (isTagged ? prompt.replace(INJECTED, '') : prompt).trim();
  if (GENERATED.test(text)) return '';
  const command = text.startsWith('<command-') && tagText(text, 'command-name');
  const typed = command ? `/${command.replace(/^\//, '')} ${tagText(text, 'command-args')}`.trim() : text;
  return typed.replace(/^\/hookline:/, '/');
}

/** Approving a plan with "clear context" sends it as the next prompt. This gives the plan, or an empty string. */
export function planInPrompt(prompt: string): string {
  const plan = /^Implement the following plan:?\s*([\s\S]*)/.exec(prompt)?.[1] ?? '';
  return plan.replace(/\s*If you need specific details from before exiting plan mode[\s\S]*/, '');
}

/** A fork that was made after a compaction opens with a summary. This gives the session that it points to. */
export function sessionSummarisedIn(record: Fields): string | undefined {
  const summary = record.isCompactSummary ? contentText(asFields(record.message).content) : '';
  return [...summary.matchAll(/read the full transcript at: .*[\\/]([\w-]+)\.jsonl/g)].at(-1)?.[1];
}

/** Such a command steers the client, and says nothing of the work. */
export const isClientCommand = (typed: string): boolean =>
  /^\/(?:clear|compact|exit|quit|resume|model|effort|fast|config|cost|usage|context|status|help|login|logout|mcp|hooks|permissions|agents|memory|doctor|theme|rename|export|plugin|ide|add-dir|rewind|tasks|vim|release-notes|plan$)(?:\s|$)/.test(
    typed,
  );

export interface TaskNotification {
  agentId: string;
  toolUseId: string;
  status: string;
  report: string;
}

/** The client's messages that background work has ended. One prompt can carry several. */
export function taskNotifications(prompt: string): TaskNotification[] {
  return prompt
    .split('<task-notification>')
    .slice(1)
    .map((text) => ({
      agentId: tagText(text, 'task-id'),
      toolUseId: tagText(text, 'tool-use-id'),
      status: tagText(text, 'status'),
      report: tagText(text, 'result'),
    }));
}

function tagText(text: string, tag: string): string {
  const start = text.indexOf(`<${tag}>`);
  const end = text.indexOf(`</${tag}>`, start);
  return start < 0 || end < 0 ? '' : text.slice(start + tag.length + 2, end).trim();
}
