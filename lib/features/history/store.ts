/** Where the archive is: a JSONL file for each session, shared by a project's worktrees. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Format } from '../../files/format.ts';
import { isOwn } from '../../files/own.cjs';
import { readOwnRecords } from '../../files/records.ts';
import { listFolder, readState, stateIds } from '../../files/state.ts';
import type { Project } from '../../project.ts';
import { compareTimes, isSafeName } from '../../text.ts';
import { asText } from '../../values.ts';
import { type Entry, KINDS } from './entries.ts';

export const ARCHIVE_FORMAT: Format = {
  name: 'archive',
  version: 1,
  schema: () => z.object({ kind: z.enum(KINDS), text: z.string() }),
};

export const FORGOTTEN_FORMAT: Format = {
  name: 'forgotten session',
  version: 1,
  schema: () => z.object({ keys: z.optional(z.array(z.string())) }),
};

export const archiveDir = (project: Project): string => join(project.sharedStateDir, 'history');
const forgottenDir = (project: Project): string => join(project.sharedStateDir, 'forgotten');

/** Its modification time is when the session was last at work. */
export const archiveFile = (project: Project, id: string): string => join(archiveDir(project), `${id}.jsonl`);
export const forgottenFile = (project: Project, id: string): string => join(forgottenDir(project), `${id}.json`);

/** Asking whether each of thousands of files is ours would take longer than a search. Reading one does ask. */
export function archivedIds(project: Project): string[] {
  if (!existsSync(archiveDir(project)) || !isOwn(archiveDir(project))) return [];
  return listFolder(archiveDir(project))
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => name.slice(0, -'.jsonl'.length))
    .filter(isSafeName);
}

export const hasHistory = (project: Project): boolean =>
  archivedIds(project).some((id) => isOwn(archiveFile(project, id)));

export const forgottenIds = (project: Project): string[] => stateIds(forgottenDir(project));
export const isForgotten = (project: Project, id: string): boolean => existsSync(forgottenFile(project, id));

/** A fork's transcript starts with a copy of its parent's, so a forgotten session is known by its entries too. */
export function forgottenKeys(project: Project): string[] {
  return forgottenIds(project).flatMap(
    (id) => readState<{ keys?: string[] }>(forgottenFile(project, id), FORGOTTEN_FORMAT)?.keys ?? [],
  );
}

/** In the order in which they were written. */
export function* storedEntries(project: Project, id: string): Generator<Entry> {
  for (const record of readOwnRecords(archiveFile(project, id), ARCHIVE_FORMAT)) {
    yield Object.assign(record as unknown as Entry, { at: asText(record.at) });
  }
}

/** The main thread keeps its order, since its clock can go backwards. The subagents' work is put in by its time. */
export function readArchive(project: Project, id: string): Entry[] {
  const stored = [...storedEntries(project, id)];
  const ofAgents = stored.filter(({ agent }) => agent);
  const latestFirst = ofAgents.sort((a, b) => compareTimes(a.at, b.at)).reverse();
  const entries: Entry[] = [];
  for (const entry of stored.filter(({ agent }) => !agent)) {
    while ((latestFirst.at(-1)?.at ?? entry.at) < entry.at) entries.push(latestFirst.pop() as Entry);
    entries.push(entry);
  }
  return entries.concat(latestFirst.reverse());
}
