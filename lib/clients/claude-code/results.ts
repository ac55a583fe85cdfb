/** Reads the results of Claude Code's tools. `details` is an event's `tool_response`, or a transcript's `toolUseResult`. */
import type { EventOf } from '../../runtime/events.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';
import { planInPrompt } from './prompts.ts';
import { contentText } from './tools.ts';
import type { Result } from './transcript.ts';

export interface AgentResult {
  agentId: string;
  /** Absent if the agent went into the background. A notification brings its report. */
  report?: string;
  /** Present if the agent is a teammate. */
  teammate?: { name: string };
}

/** An older client's transcript has only the result's `text`. */
export function agentResultOf(details: Fields, text = ''): AgentResult {
  const { status, name, content } = details;
  if (status === 'teammate_spawned') return { agentId: asText(details.agentId), teammate: { name: asText(name) } };
  const agentId = asText(details.agentId) || (/agentId: (\w+)/.exec(text)?.[1] ?? '');
  const isLaunch = status === 'async_launched' || text.startsWith('Async agent launched');
  return isLaunch ? { agentId } : { agentId, report: contentText(content) || text };
}

/** The HTTP status, if a rate limit or an outage ended an agent. Only the words of the failure name it. */
export const apiErrorIn = (failure: string): string | undefined =>
  /due to an API error.*\bHTTP (429|5\d\d)\b/.exec(failure)?.[1];

export const isInBackground = ({ call, details, text }: Result): boolean =>
  Boolean(call.input.run_in_background || details.backgroundTaskId) || text.startsWith('Command running in background');

/** The hash of the commit that a shell command made, if the client saw one. */
export const reportedCommit = ({ details }: Result): string =>
  asText(asFields(asFields(details.gitOperation).commit).sha);

export const createdFile = (details: Fields): boolean => details.type === 'create';

/** For an edit tool. A new file has no patch, only its content. */
export function linesChanged(details: Fields): { lines_added: number; lines_removed: number } {
  const { content, structuredPatch } = details;
  const signs = asList(structuredPatch).flatMap((hunk) => asList(asFields(hunk).lines).map((line) => asText(line)[0]));
  const created = createdFile(details) && content ? asText(content).replace(/\n$/, '').split('\n').length : 0;
  const countOf = (sign: string): number => signs.filter((each) => each === sign).length;
  return { lines_added: created || countOf('+'), lines_removed: countOf('-') };
}

/** The plan that a call put to the user, or an empty string. */
export const proposedPlan = ({
  call,
  details,
}: Pick<Result, 'details'> & { call: { name: string; input: Fields } }): string =>
  /^exit_?plan_?mode$/i.test(call.name) ? asText(details.plan ?? call.input.plan) : '';

/** The plan that this event approves, or an empty string. */
export function approvedPlan(event: EventOf<'PostToolUse'> | EventOf<'UserPromptSubmit'>): string {
  if (event.hook_event_name === 'UserPromptSubmit') return planInPrompt(event.prompt);
  const call = { name: event.tool_name, input: event.tool_input };
  return event.agent_id ? '' : proposedPlan({ call, details: asFields(event.tool_response) });
}
