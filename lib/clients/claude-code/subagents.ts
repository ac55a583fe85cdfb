import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readRecords } from '../../files/records.ts';
import { listFolder } from '../../files/state.ts';

const isAgentFile = (name: string): boolean => /^agent-.+\.jsonl$/.test(name);

/** The transcripts of a session's subagents: under `<session>/subagents/`, or beside it for older clients. */
export function subagentTranscripts(transcript: string): string[] {
  if (!transcript.endsWith('.jsonl') || isAgentFile(basename(transcript))) return [];
  const folder = dirname(transcript);
  const id = basename(transcript, '.jsonl');
  const siblings = siblingsIn(folder).flatMap(({ file, session }) => (session === id ? file : []));
  return [...siblings, ...agentFilesUnder(join(folder, id, 'subagents'))];
}

export const subagentTranscript = (transcript: string, agentId: string): string | undefined =>
  subagentTranscripts(transcript).find((file) => basename(file) === `agent-${agentId}.jsonl`);

/** `import` asks about each of a folder's thousands of sessions, so the answer holds while the folder is the same. */
let listed = { stamp: '', siblings: [] as { file: string; session: unknown }[] };

function siblingsIn(folder: string): typeof listed.siblings {
  const stamp = `${folder} ${existsSync(folder) && statSync(folder).ctimeMs}`;
  if (stamp !== listed.stamp) {
    const files = listFolder(folder)
      .filter(isAgentFile)
      .map((name) => join(folder, name));
    listed = { stamp, siblings: files.map((file) => ({ file, session: readFirstSessionId(file) })) };
  }
  return listed.siblings;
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
