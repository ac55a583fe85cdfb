import { basename, dirname, join } from 'node:path';
import { readRecords } from '../../files/records.ts';
import { listFolder } from '../../files/state.ts';

const isAgentFile = (name: string): boolean => /^agent-.+\.jsonl$/.test(name);

/** The transcripts of a session's subagents: under `<session>/subagents/`, or beside it for older clients. */
export function subagentTranscripts(transcript: string): string[] {
  if (!transcript.endsWith('.jsonl') || isAgentFile(basename(transcript))) return [];
  const folder = dirname(transcript);
  const id = basename(transcript, '.jsonl');
  const siblings = listFolder(folder)
    .filter(isAgentFile)
    .map((name) => join(folder, name))
    .filter((file) => readFirstSessionId(file) === id);
  return [...siblings, ...agentFilesUnder(join(folder, id, 'subagents'))];
}

function agentFilesUnder(folder: string): string[] {
  return listFolder(folder).flatMap((name) => {
    if (isAgentFile(name)) return join(folder, name);
    return name.includes('.') ? [] : agentFilesUnder(join(folder, name));
  });
}

function readFirstSessionId(file: string): unknown {
  for (const record of readRecords(file)) if (record.sessionId) return record.sessionId;
  return undefined;
}
