/** Sessions that have started and whose end is not archived. A client that is killed sends no event to say so. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { transcriptHere } from '../../clients/index.ts';
import type { Format } from '../../files/format.ts';
import { removeOwn, writeOwn } from '../../files/own.cjs';
import { changedAt, readState, stateIds } from '../../files/state.ts';
import { isAlive, type ProcessId } from '../../processes.ts';
import type { Project } from '../../project.ts';
import { openSession, type Session } from '../../session.ts';
import { asText } from '../../values.ts';
import { archiveSession } from './archive.ts';

interface Mark {
  transcript_path: string;
  /** Absent if the session has ended. */
  client?: ProcessId;
}

export interface Pending {
  session: Session;
  isLive: boolean;
}

export const PENDING_FORMAT: Format = {
  name: 'unarchived session',
  version: 1,
  schema: () => z.object({ transcript_path: z.optional(z.string()), client: z.optional(z.object({})) }),
};

const pendingDir = (project: Project): string => join(project.sharedStateDir, 'unarchived');
const markFile = (project: Project, id: string): string => join(pendingDir(project), `${id}.json`);

export function markPending({ project, id, transcriptPath }: Session, client?: ProcessId): void {
  const mark: Mark = { transcript_path: transcriptPath, client };
  // This throws for a newer mark, which must stay as it is.
  readState(markFile(project, id), PENDING_FORMAT);
  writeOwn(markFile(project, id), `${JSON.stringify({ v: PENDING_FORMAT.version, ...mark })}\n`, { durable: false });
}

export const isPending = (project: Project, id: string): boolean => existsSync(markFile(project, id));
export const clearPending = (project: Project, id: string): void => removeOwn(markFile(project, id));

/** All but the session with the id `except`. */
export async function pendingSessions(project: Project, except?: string): Promise<Pending[]> {
  const found: Pending[] = [];
  for (const id of stateIds(pendingDir(project))) {
    if (id === except) continue;
    const mark = readState<Mark>(markFile(project, id), PENDING_FORMAT);
    const session = openSession(project, id, transcriptHere(asText(mark?.transcript_path)));
    found.push({
      session,
      isLive: mark?.client ? await isAlive(mark.client, changedAt(markFile(project, id))) : false,
    });
  }
  return found;
}

/** The mark goes last: if we are killed in between, the work is done again. */
export function catchUp({ session, isLive }: Pending): void {
  archiveSession(session);
  if (!isLive) clearPending(session.project, session.id);
}
