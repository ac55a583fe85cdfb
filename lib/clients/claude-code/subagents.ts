import { basename, join } from 'node:path';
import { listFolder } from '../../files/state.ts';

export const isAgentFile = (file: string): boolean => /^agent-.+\.jsonl$/.test(basename(file));

/** The transcripts of a session's subagents. */
export const subagentTranscripts = (transcript: string): string[] =>
  transcript.endsWith('.jsonl') ? agentFilesUnder(join(transcript.slice(0, -'.jsonl'.length), 'subagents')) : [];

export const subagentTranscript = (transcript: string, agentId: string): string | undefined =>
  subagentTranscripts(transcript).find((file) => basename(file) === `agent-${agentId}.jsonl`);

function agentFilesUnder(folder: string): string[] {
  return listFolder(folder).flatMap((name) => {
    if (isAgentFile(name)) return join(folder, name);
    return name.includes('.') ? [] : agentFilesUnder(join(folder, name));
  });
}
