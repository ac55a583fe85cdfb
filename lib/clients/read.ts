/** Finds either client's transcripts, and reads one as a stream of steps. */
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Cursor, jsonlFilesUnder, newCursor, readRecords, skimRecords } from '../files/records.ts';
import { changedAt, listFolder } from '../files/state.ts';
import { memoize } from '../text.ts';
import { asFields, asList, asText, type Fields, parseFields } from '../values.ts';
import { userConfigDir } from './claude-code/paths.cjs';
import { sessionSummarisedIn } from './claude-code/prompts.ts';
import { EDIT_TOOLS } from './claude-code/tools.ts';
import { type Call, type Step, stepsOf } from './claude-code/transcript.ts';
import { isRollout, rolloutSteps, rolloutStore, subagentRollouts, threadOf } from './codex/transcript.ts';

export const transcriptStores = (): string[] => [join(userConfigDir(), 'projects'), rolloutStore()];

/** A session in a container names its transcript by the path at which the home is mounted there. */
export function transcriptHere(path: string): string {
  const inStore = !existsSync(path) && /.*[\\/](?:projects|sessions)[\\/](.+)/.exec(path)?.[1];
  const places = inStore ? transcriptStores().map((store) => join(store, inStore)) : [];
  return places.find(existsSync) ?? path;
}

/** The id of a fork's parent, if this record names it. Codex copies none of the parent's records. */
export const parentSessionIn = (record: Fields): string | undefined =>
  record.type === 'session_meta'
    ? asText(asFields(record.payload).forked_from_id) || undefined
    : sessionSummarisedIn(record);

export const sessionIdOf = (file: string): string => (isRollout(file) && threadOf(file).id) || basename(file, '.jsonl');

export const isOfSubagent = (file: string): boolean =>
  isRollout(file) ? threadOf(file).isSubagent : basename(file).startsWith('agent-');

export function subagentTranscripts(transcript: string): string[] {
  if (isRollout(transcript)) return subagentRollouts(transcript);
  if (!transcript || isOfSubagent(transcript)) return [];
  const below = jsonlFilesUnder(join(transcript.replace(/\.jsonl$/, ''), 'subagents')).filter(isOfSubagent);
  // Older clients wrote them beside their session's.
  const beside = agentFilesIn(`${dirname(transcript)}\0${changedAt(dirname(transcript))}`);
  return [...beside.flatMap(({ file, owner }) => (owner === sessionIdOf(transcript) ? file : [])), ...below];
}

/** `import` asks about each of a folder's thousands of sessions, so the answer holds while the folder's time is the same. */
const agentFilesIn = memoize(1, (folderAndTime) => {
  const [folder = ''] = folderAndTime.split('\0');
  const names = listFolder(folder).filter((name) => /^agent-.+\.jsonl$/.test(name));
  return names.map((name) => ({ file: join(folder, name), owner: ownerOf(join(folder, name)) }));
});

function ownerOf(file: string): unknown {
  for (const { sessionId } of readRecords(file)) if (sessionId) return sessionId;
  return undefined;
}

interface Reading {
  /** Both are updated, so that a later reading can go on from there. */
  cursor?: Cursor;
  waiting?: Call[];
  /** While no call awaits its result, lines that do not match are skipped unparsed. It can match ASCII only. */
  only?: RegExp;
  /** Records up to this time are skipped. */
  after?: string;
  /** Set for a subagent's transcript, whose records may not say so. */
  ofSubagent?: boolean;
}

/** Each record with its steps, which may be none, and the folder that the session was in. */
export function* readSteps(
  file: string,
  reading: Reading = {},
): Generator<{ record: Fields; steps: Step[]; cwd: string }> {
  const { cursor = newCursor(), waiting = [], only, after, ofSubagent } = reading;
  const skim = (line: Buffer): Fields[] | undefined =>
    only && waiting.length === 0 && !only.test(line.toString('latin1')) ? [] : skimResult(line, waiting);
  for (const record of skimRecords(file, cursor, skim)) {
    if (after && typeof record.timestamp === 'string' && record.timestamp <= after) continue;
    if (ofSubagent) record.isSidechain = true;
    if (record.payload) yield { record, steps: rolloutSteps(record), cwd: asText(asFields(record.payload).cwd) };
    else yield { record, steps: stepsOf(record, waiting), cwd: asText(record.cwd) };
  }
}

/** The last thing that `pick` finds in a transcript, as the client wrote it. Only lines that hold `hint` are parsed. */
export function lastInTranscript(
  file: string,
  hint: RegExp,
  pick: (step: Step) => string | undefined,
): string | undefined {
  let found: string | undefined;
  for (const { steps } of readSteps(file, { only: hint })) for (const step of steps) found = pick(step) ?? found;
  return found;
}

const FILE_TOOLS: string[] = ['Read', 'Grep', 'Glob', ...EDIT_TOOLS];

/**
 * The record of a file tool's success, without its contents, which are most of a transcript's bytes. Decoding UTF-8 takes
 * three times as long as parsing, and JSON's structure is the same when each byte is taken as a character.
 */
function skimResult(line: Buffer, waiting: Call[]): Fields[] | undefined {
  const ids = waiting.filter(({ name }) => FILE_TOOLS.includes(name)).map(({ id }) => id);
  const record = ids.length > 0 && line.includes('"tool_result"') ? parseFields(line.toString('latin1')) : undefined;
  if (record?.type !== 'user') return undefined;

  const blocks = asList(asFields(record.message).content);
  const { type, tool_use_id, is_error } = asFields(blocks[0]);
  if (blocks.length !== 1 || is_error || !ids.some((id) => id === tool_use_id)) return undefined;
  record.message = { content: [{ type, tool_use_id }] };
  record.toolUseResult = { interrupted: asFields(record.toolUseResult).interrupted };
  return [record];
}
