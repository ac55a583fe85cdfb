/** Adds learnings to the append-only file. */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { withLock } from '../../files/lock.ts';
import { ownPath } from '../../files/own.cjs';
import { appendWhileLocked } from '../../files/records.ts';
import { type Project, projectPath } from '../../project.ts';
import { redact } from '../../redact.ts';
import type { Memo, Session } from '../../session.ts';
import { clip, printable, shortHash } from '../../text.ts';
import type { Fields } from '../../values.ts';
import { sessionFacts } from '../transcript/index.ts';
import { gistOf } from '../words/index.ts';
import {
  apply,
  LEARNINGS_FORMAT,
  learningsFile,
  type Memory,
  type Row,
  withMemory,
  witnessesOf,
  writeAtEnd,
} from './database.ts';
import { type Learning, type Lesson, MAX_LEARNING_CHARS, sessionsNeeded, sketchOf } from './learning.ts';

export interface Learned {
  id: string;
  text: string;
  /** `known` is the same evidence again, and `sighted` awaits more sessions. `refused` was forgotten or superseded. */
  status: 'new' | 'reinforced' | 'known' | 'sighted' | 'refused';
}

interface How {
  /** The user asks here and now, which brings back even a forgotten text. */
  insist?: boolean;
  /** It is from an export, and is stored whatever its evidence. */
  restore?: boolean;
  supersedes?: string;
}

export async function learn(project: Project, lessons: Lesson[], how: How = {}): Promise<Learned[]> {
  if (lessons.length === 0) return [];
  const file = learningsFile(project);
  const write = (memory: Memory): Learned[] => {
    const records: Fields[] = [];
    const add = (record: Fields): void => {
      records.push({ v: LEARNINGS_FORMAT.version, ...record });
      apply(memory, record);
    };
    const results = lessons.map((lesson) => learnOne(memory, lesson, how, add));
    if (records.length) appendWhileLocked(file, records);
    return results;
  };
  return withMemory(project, (memory) => withLock(ownPath(file), () => writeAtEnd(memory, () => write(memory))));
}

const idOf = (gist: string[]): string => createHash('sha256').update(gist.join(' ')).digest('hex').slice(0, 12);

function learnOne(memory: Memory, lesson: Lesson, how: How, add: (record: Fields) => void): Learned {
  const { insist, restore, supersedes } = how;
  const text = clip(printable(redact(lesson.text)).trim(), MAX_LEARNING_CHARS);
  const { id, variant } = identify(memory, text, lesson.topic);
  const state = ownState(memory.row(id));
  const { kind, origin, session, error, topic, mustRecur, standing, at = new Date().toISOString() } = lesson;
  const evidence = shortHash(lesson.evidence || (session ?? ''));

  if (supersedes) add({ op: 'supersede', id: supersedes, by: id, at });
  const isRetired = state === 'forgotten' || state === 'superseded';
  const needed = restore ? 1 : sessionsNeeded(lesson);
  if ((isRetired && !insist) || needed === Number.POSITIVE_INFINITY) return { id, text, status: 'refused' };
  const isStored = state === 'active' && supersedes !== id;
  if ((isStored || needed > 1) && hasEvidence(memory, id, evidence)) return { id, text, status: 'known' };
  if (isStored) {
    add({ op: 'reinforce', id, at, origin, session, evidence, variant, standing });
    return { id, text, status: 'reinforced' };
  }
  if (needed > 1 && new Set([...witnessesOf(memory, id), session]).size < needed) {
    add({ op: 'sight', id, at, session, evidence });
    return { id, text, status: 'sighted' };
  }
  const { files, sketches } = filesOf(memory.project, lesson, text);
  const details = { files, sketches, error, topic, mustRecur, standing };
  add({ op: 'learn', id, at, text, kind, origin, session, ...details, evidence });
  return { id, text, status: 'new' };
}

function filesOf(project: Project, lesson: Lesson, text: string): Pick<Learning, 'files' | 'sketches'> {
  const files = (lesson.files ?? pathsIn(project, text))
    .map((path) => projectPath(project.root, path))
    .filter((path) => !isAbsolute(path));
  const sketches = files.length ? files.map((path) => sketchOf(project.root, path)) : undefined;
  return { files, sketches };
}

/** The id that a text is filed under. If that is its topic's, `variant` is the text's own. */
function identify(memory: Memory, text: string, topic?: string): { id: string; variant?: string } {
  const own = idOf(gistOf(text));
  return topic && !memory.row(own) ? { id: idOf(['topic', topic]), variant: own } : { id: own };
}

/** What the user has seen or said themselves is theirs, even if the repository says it too. */
function ownState(row: Row | undefined): Row['state'] | undefined {
  const isFromRepository = row?.doc && JSON.parse(row.doc).origin === 'repository';
  return isFromRepository ? undefined : row?.state;
}

function hasEvidence(memory: Memory, id: string, evidence: string): boolean {
  return memory.all('SELECT 1 FROM evidence WHERE key = ?', `${id} ${evidence}`).length > 0;
}

function pathsIn({ root }: Project, text: string): string[] {
  return [...new Set(text.match(/[\w.-]+(?:\/[\w.-]+)*\.\w+/g))]
    .filter((path) => !path.includes('..') && existsSync(join(root, path)))
    .slice(0, 5);
}

/** The ids of the notes that the model has saved, until the user is told of them. */
export const unannouncedNotes = (session: Session): Memo<{ ids: string[] }> =>
  session.memo('model-notes', { ids: [] as string[] });

/** Stores the lessons in what is new of a session's transcripts. */
export async function learnFromSession(session: Session): Promise<Learned[]> {
  const { lessons } = sessionFacts(session);
  const stored = session.memo('lessons', { digest: shortHash('[]') });
  const digest = shortHash(JSON.stringify(lessons));
  if (stored.read().digest === digest) return [];
  const results = await learn(
    session.project,
    lessons.map((lesson) => ({ ...lesson, session: session.id })),
  );
  stored.update(() => ({ digest }));
  return results;
}
