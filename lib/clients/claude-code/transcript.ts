/** Turns transcript records, whose shape varies with the client's version, into the few steps that matter to us. */
import { redact } from '../../redact.ts';
import { DENIAL_MARKER } from '../../runtime/answers.ts';
import { oneLine } from '../../text.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';
import { type TaskNotification, taskNotifications, typedText } from './prompts.ts';
import { contentText } from './tools.ts';
import { tokensOf } from './usage.ts';

export interface Call {
  id: string;
  name: string;
  input: Fields;
  /** When and in which folder it was made. */
  at?: string;
  cwd?: string;
}

/** `rejected` is the user's no. `refused` is any other reason that the tool did not run to its end. */
export type Status = 'ok' | 'failed' | 'rejected' | 'refused';

export type Step = { at: string; inSubagent: boolean } & (
  | { kind: 'prompt'; text: string; isQueued: boolean }
  | { kind: 'reply'; text: string }
  | { kind: 'usage'; messageId: string; tokens: number[] }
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

/** One record, and what all its steps have in common. Spreading that into each step would be several times slower. */
interface Source {
  record: Fields;
  at: string;
  inSubagent: boolean;
  waiting: Call[];
}

/** `waiting` holds the calls that have no result yet, and is updated. */
export function stepsOf(record: Fields, waiting: Call[]): Step[] {
  const source = { record, at: asText(record.timestamp), inSubagent: record.isSidechain === true, waiting };
  const { type } = record;
  if (type === 'assistant') return assistantSteps(source);
  if (type === 'user') return record.isCompactSummary ? [] : userSteps(source);
  // The flat form that people write for simulations.
  if (type === 'tool_use') return [callStep(source, record)];
  if (type === 'tool_result') return resultSteps(source, record);

  // What arrives while the model is at work, from the user or from a background agent.
  const attachment = asFields(record.attachment);
  const isQueued = type === 'attachment' && attachment.type === 'queued_command';
  return isQueued ? textSteps(source, contentText(attachment.prompt), !attachment.isMeta) : [];
}

function blocksOf({ message }: Fields, kind: string): Fields[] {
  return asList(asFields(message).content).filter((block): block is Fields => asFields(block).type === kind);
}

function assistantSteps(source: Source): Step[] {
  const { record, at, inSubagent } = source;
  const { id, usage, content, model } = asFields(record.message);
  const steps: Step[] = [];
  if (usage)
    steps.push({
      at,
      inSubagent,
      kind: 'usage',
      messageId: asText(id ?? record.uuid),
      tokens: tokensOf(asFields(usage)),
    });
  // The client writes its own error messages in the model's name.
  const text = model === '<synthetic>' ? '' : contentText(content);
  if (text) steps.push({ at, inSubagent, kind: 'reply', text });
  for (const block of blocksOf(record, 'tool_use')) steps.push(callStep(source, block));
  return steps;
}

function userSteps(source: Source): Step[] {
  const { record } = source;
  const results = blocksOf(record, 'tool_result');
  if (results.length === 0) return textSteps(source, contentText(asFields(record.message).content), !record.isMeta);
  // `flatMap` is several times slower, and this runs for half of all records.
  const steps: Step[] = [];
  for (const block of results) steps.push(...resultSteps(source, block));
  return steps;
}

function callStep({ record, at, inSubagent, waiting }: Source, block: Fields): Step {
  const name = asText(block.name ?? block.tool);
  const call = { id: asText(block.id), name, input: asFields(block.input), at, cwd: asText(record.cwd) };
  waiting.push(call);
  if (waiting.length > MAX_WAITING) waiting.shift();
  return { at, inSubagent, kind: 'call', call };
}

/** A result whose call is unknown is no step. */
function resultSteps({ record, at, inSubagent, waiting }: Source, block: Fields): Step[] {
  const id = asText(block.tool_use_id);
  const isItsCall = (call: Call): boolean => (id && call.id ? call.id === id : !block.tool || call.name === block.tool);
  const index = waiting.findLastIndex(isItsCall);
  const [call] = index < 0 ? [] : waiting.splice(index, 1);
  if (!call) return [];
  const text = contentText(block.content ?? block.output ?? block.result);
  const details = asFields(record.toolUseResult);
  return [{ at, inSubagent, kind: 'result', call, text, details, status: statusOf(block, text, record) }];
}

function textSteps({ record, at, inSubagent }: Source, text: string, mayBeTyped: boolean): Step[] {
  const typed = mayBeTyped && typedText(text);
  if (typed) return [{ at, inSubagent, kind: 'prompt', text: typed, isQueued: record.type !== 'user' }];
  return taskNotifications(text).map((notice) => ({ at, inSubagent, kind: 'notification', ...notice }));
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
  // When the user would rather talk than answer, the client writes the reason itself.
  if (!said || said.startsWith('The user wants to clarify')) return [];
  const subject = oneLine(redact(asText(call.input.command ?? call.input.file_path)), 120);
  return [{ said, about: `rejecting ${call.name}${subject && ` \`${subject}\``}` }];
}

function statusOf(block: Fields, text: string, record: Fields): Status {
  if (block.is_error !== true) return asFields(record.toolUseResult).interrupted === true ? 'refused' : 'ok';
  if (REJECTED.test(text)) return 'rejected';
  return record.toolDenialKind || text.startsWith(DENIAL_MARKER) || REFUSED.test(text) ? 'refused' : 'failed';
}
