#!/usr/bin/env -S npx tsx
/** Starts a session or a subagent with what the user asked to have remembered, and what several sessions confirmed. */
import {
  type Answer,
  commandForModel,
  commandLine,
  context,
  defineHook,
  notice,
  oneLine,
  plural,
  type Session,
} from 'hookline';
import {
  everyLearning,
  hasLearnings,
  isStale,
  type Learning,
  noteOf,
  standingLearnings,
  tell,
  unannouncedNotes,
  withMemory,
} from 'hookline/memory';
import * as z from 'zod/mini';

/** The room for notes. All hooks of an event share 9,000 characters. */
const MAX_CHARS = 4000;
const MAX_READ = 100;
const INDEXING_MS = 3000;

export default defineHook(import.meta, {
  options: {
    /** How many notes to give that nobody asked for. */
    maxLearnings: z._default(z.number(), 6),
    /** Whether to tell the model, in one line, that it can save a correction. */
    tellModel: z._default(z.boolean(), true),
  },
  needs: ['periodic-extract', 'pre-compact-extract'],

  async SessionStart({ source, cwd }, { session, project, options }) {
    if (source === 'fork') return;
    const notes = await standingNotes(session, cwd || project.root, options.maxLearnings, 'learnings');
    if (!options.tellModel || source === 'resume' || !session.keepsText) return notes;
    const command = commandForModel(session, cwd || project.root, 'remember "TEXT"');
    return [...notes, context(`If the user corrects you in a way that holds for later sessions, save it: ${command}`)];
  },

  // A subagent sees nothing of what its parent was told. One that is resumed has had its notes.
  async SubagentStart({ agent_id, cwd }, { session, project, options }) {
    const [notes] = await standingNotes(session, cwd || project.root, options.maxLearnings, `learnings${agent_id}`);
    return notes;
  },

  // The model's notes reach every later session, so the user hears of each.
  async Stop(_event, { session, project }) {
    const { ids } = unannouncedNotes(session).read();
    if (ids.length === 0) return;
    unannouncedNotes(session).update(() => ({ ids: [] }));
    const saved = (await withMemory(project, everyLearning)).filter(({ id }) => ids.includes(id));
    return saved.map(({ id, text }) =>
      notice(
        `The model saved a note for later sessions: "${oneLine(text, 300)}". To undo: ${commandLine(project.root, `forget ${id}`)}`,
      ),
    );
  },
});

const isAskedFor = ({ origin, standing }: Learning): boolean => origin === 'request' || Boolean(standing);

/** The notes for the model, and a notice if some that the user or the team asked for do not fit. */
async function standingNotes(
  session: Session,
  cwd: string,
  max: number,
  list: string,
): Promise<(Answer | undefined)[]> {
  const { project } = session;
  if (!hasLearnings(project)) return [];
  const standing = await withMemory(project, (memory) => standingLearnings(memory, MAX_READ), INDEXING_MS);
  // A lesson about files that have changed waits for a prompt that it fits. What someone asked for does not.
  const observed = standing.filter((learning) => !isAskedFor(learning)).slice(0, 2 * max);
  const current = observed.filter((learning) => !isStale(project.root, learning)).slice(0, max);

  const asked = standing.filter(isAskedFor);
  const fitting: Learning[] = [];
  let chars = 0;
  for (const learning of [...asked, ...current]) {
    chars += noteOf(project.root, learning).length;
    if (chars <= MAX_CHARS) fitting.push(learning);
  }
  const isWhole = fitting.length >= asked.length;
  const listAll = commandForModel(session, cwd, 'learnings');
  const rest = isWhole ? `To list all learnings: ${listAll}` : `More did not fit, so read them first: ${listAll}`;
  const notes = await tell(session, `Standing notes for this project, each with its source. ${rest}`, fitting, list);
  if (isWhole || !notes) return [notes];
  const told = `The model starts with only ${plural(fitting.length, 'standing note')}, because no more fit.`;
  return [notes, notice(`${told} To see which to forget: ${commandLine(project.root, 'learnings')}`)];
}
