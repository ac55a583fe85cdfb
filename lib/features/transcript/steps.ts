/** Turns transcript records, whose shape varies with the client's version, into the few steps that matter to us. */

import { redact } from '../../redact.ts';
import { DENIAL_MARKER } from '../../runtime/answers.ts';
import { oneLine } from '../../text.ts';
import { contentText } from '../../tools.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';
import { type TaskNotification, taskNotifications, typedText } from './prompts.ts';

export interface Call {
  id: string;
  name: string;
  input: Fields;
}

/** `rejected` is the user's no. `refused` is any other reason that the tool did not run to its end. */
export type Status = 'ok' | 'failed' | 'rejected' | 'refused';

export type Step = { at: string; inSubagent: boolean } & (
  | { kind: 'prompt'; text: string }
  | { kind: 'usage'; messageId: string; usage: Fields }
  | { kind: 'call'; call: Call }
  | { kind: 'result'; call: Call; status: Status; text: string; details: Fields }
  | ({ kind: 'notification' } & TaskNotification)
);

export type Result = Extract<Step, { kind: 'result' }>;

/** Calls that never get a result are forgotten beyond this many. */
const MAX_WAITING = 100;

const REJECTED = /^(?:The user doesn't want to|User rejected)/;
const REFUSED =
  /^(?:<tool_use_error>|\w+:\w+ hook (?:blocking )?error|\[Request interrupted|Claude requested permissions|Permission (?:to use|for this)|This (?:Bash )?command (?:requires|contains)|.{0,200} was blocked\. For security)/;

/** `waiting` holds the calls that have no result yet, and is updated. */
export function stepsOf(record: Fields, waiting: Call[]): Step[] {
  const { type } = record;
  const message = asFields(record.message);
  const base = {
    at: asText(record.timestamp),

    inSubagent: record.isSidechain === true,
  };
  const steps: Step[] = [];

  const addCall = (block: Fields): void => {
    const call = { id: asText(block.id), name: asText(block.name ?? block.tool), input: asFields(block.input) };
    waiting.push(call);
    if (waiting.length > MAX_WAITING) waiting.shift();
    steps.push({ ...base, kind: 'call', call });
  };
  const addResult = (block: Fields): void => {
    const id = asText(block.tool_use_id);
    const index = waiting.findLastIndex((call) =>
      id && call.id ? call.id === id : !block.tool || call.name === block.tool,
    );
    const [call] = index < 0 ? [] : waiting.splice(index, 1);
    const text = contentText(block.content ?? block.output ?? block.result);
    const details = asFields(record.toolUseResult);
    if (call) steps.push({ ...base, kind: 'result', call, text, details, status: statusOf(block, text, record) });
  };
  const addText = (text: string, mayBeTyped: boolean): void => {
    const typed = mayBeTyped && typedText(text);
    if (typed) steps.push({ ...base, kind: 'prompt', text: typed });
    else
      steps.push(...taskNotifications(text).map((notice) => ({ ...base, kind: 'notification' as const, ...notice })));
  };
  const blocks = (kind: string): Fields[] =>
    asList(message.content)
      .map(asFields)
      .filter((block) => block.type === kind);

  if (type === 'assistant') {
    if (message.usage) {
      steps.push({
        ...base,
        kind: 'usage',
        messageId: asText(message.id ?? record.uuid),
        usage: asFields(message.usage),
      });
    }
    blocks('tool_use').forEach(addCall);
  } else if (type === 'user' && !record.isCompactSummary) {
    const results = blocks('tool_result');
    results.forEach(addResult);
    if (results.length === 0) addText(contentText(message.content), !record.isMeta);
  } else if (type === 'attachment' && asFields(record.attachment).type === 'queued_command') {
    // What arrives while the model is at work, from the user or from a background agent.
    addText(contentText(asFields(record.attachment).prompt), !asFields(record.attachment).isMeta);
  } else if (type === 'tool_use' || type === 'tool_result') {
    // The flat form that people write for simulations.
    (type === 'tool_use' ? addCall : addResult)(record);
  }
  return steps;
}

/** What the user said inside a tool result: their reason for rejecting the call, or their answers to its questions. */
export function wordsOfUser({ call, status, text, details }: Result): { said: string; about: string }[] {
  if (call.name === 'AskUserQuestion' && status === 'ok') {
    return Object.entries(asFields(details.answers)).map(([question, answer]) => ({
      said: String(answer),
      about: `answering "${question}"`,
    }));
  }
  const said =
    status === 'rejected' &&
    typedText(/(?:the user said|reason for the rejection):([\s\S]*?)(?:\n\nNote: |$)/.exec(text)?.[1] ?? '');
  const subject = oneLine(redact(asText(call.input.command ?? call.input.file_path)), 120);
  return said ? [{ said, about: `rejecting ${call.name}${subject && ` \`${subject}\``}` }] : [];
}

function statusOf(block: Fields, text: string, record: Fields): Status {
  if (block.is_error !== true) return asFields(record.toolUseResult).interrupted === true ? 'refused' : 'ok';
  if (REJECTED.test(text)) return 'rejected';
  return record.toolDenialKind || text.startsWith(DENIAL_MARKER) || REFUSED.test(text) ? 'refused' : 'failed';
}
