/** Adds learnings to the append-only file. */
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { appendWhileLocked } from '../files/append.ts';
import { withLock } from '../files/lock.ts';
import { ownPath } from '../files/own.cjs';
import { FORMAT } from '../files/state.ts';
import { type Project, projectPath } from '../project.ts';
import { redact } from '../redact.ts';
import type { Session } from '../session.ts';
import { termsOf } from '../terms.ts';
import { clip, printable, shortHash } from '../text.ts';
import { sessionFacts } from '../transcript/facts.ts';
import type { Fields } from '../values.ts';
import { learningsFile, type Memory, withMemory } from './database.ts';
import { gistOf, isNearDuplicate, type Learning, type Lesson, MAX_LEARNING_CHARS, sketchOf } from './learning.ts';

export interface Learned {
  id: string;
  text: string;
  /** `known` is the same evidence again, and `refused` is something that was forgotten or superseded. */
  status: 'new' | 'reinforced' | 'known' | 'refused';
}

/** In a larger batch, only texts with the very same gist are merged. Looking further costs a query each. */
const MAX_COMPARED = 2000;

/** `insist` is for the user asking here and now, which brings back even a forgotten text. */
export async function learn(
  project: Project,
  lessons: Lesson[],
  { insist = false, supersedes = '' } = {},
): Promise<Learned[]> {
  if (lessons.length === 0) return [];
  const { createHash } = await import('node:crypto');
  const file = learningsFile(project);

  const write = (memory: Memory): Learned[] => {
    const records: Fields[] = [];
    const add = (record: Fields): void => {
      records.push({ v: FORMAT, ...record });
      memory.apply(record);
    };
    const results = lessons.map((lesson): Learned => {
      const text = clip(printable(redact(lesson.text)).trim(), MAX_LEARNING_CHARS);
      const gist = gistOf(text);
      const own = createHash('sha256').update(gist.join(' ')).digest('hex').slice(0, 12);
      const isExact = memory.row(own) || supersedes || lessons.length > MAX_COMPARED;
      const id = isExact ? own : (nearDuplicate(memory, text, gist) ?? own);
      const row = memory.row(id);
      // What the user has seen or said themselves is theirs, even if the repository says it too.
      const state = row?.doc && JSON.parse(row.doc).origin === 'repository' ? undefined : row?.state;
      const { kind, origin, session, error, at = new Date().toISOString() } = lesson;
      const evidence = shortHash(lesson.evidence || (session ?? ''));

      if (supersedes) add({ op: 'supersede', id: supersedes, by: id, at });
      if (state && state !== 'active' && !insist) return { id, text, status: 'refused' };
      if (state === 'active' && supersedes !== id) {
        if (memory.all('SELECT 1 FROM evidence WHERE key = ?', `${id} ${evidence}`).length)
          return { id, text, status: 'known' };
        add({ op: 'reinforce', id, at, origin, session, evidence, variant: own === id ? undefined : own });
        return { id, text, status: 'reinforced' };
      }
      const files = (lesson.files ?? pathsIn(project, text))
        .map((path) => projectPath(project.root, path))
        .filter((path) => !isAbsolute(path));
      const sketches = files.length ? files.map((path) => sketchOf(project.root, path)) : undefined;
      add({ op: 'learn', id, at, text, kind, origin, session, files, sketches, error, evidence });
      return { id, text, status: 'new' };
    });
    if (records.length) appendWhileLocked(file, records);
    return results;
  };
  return withMemory(project, (memory) => withLock(ownPath(file), () => memory.transaction(() => write(memory))));
}

function nearDuplicate(memory: Memory, text: string, gist: string[]): string | undefined {
  const terms = [...new Set(termsOf(text))].map((term) => `"${term}"`);
  if (terms.length < 3) return undefined;
  // A near-duplicate lacks a quarter of the words at most, so it usually has one half of them whole.
  const halves = [terms.slice(0, terms.length >> 1), terms.slice(terms.length >> 1)].map(
    (half) => `(${half.join(' ')})`,
  );
  const query =
    'SELECT doc FROM learnings WHERE rowid IN (SELECT rowid FROM search WHERE search MATCH ? ORDER BY rank LIMIT 10)';
  const candidates = memory
    .all<{ doc: string }>(query, halves.join(' OR '))
    .map(({ doc }): Learning => JSON.parse(doc));
  return candidates.find(({ origin, text }) => origin !== 'repository' && isNearDuplicate(gist, gistOf(text)))?.id;
}

function pathsIn({ root }: Project, text: string): string[] {
  return [...new Set(text.match(/[\w.-]+(?:\/[\w.-]+)*\.\w+/g))]
    .filter((path) => !path.includes('..') && existsSync(join(root, path)))
    .slice(0, 5);
}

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
