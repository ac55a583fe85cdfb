import { existsSync } from 'node:fs';
import { Command, Option } from 'commander';
import { callingSessionId } from '../lib/clients/environment.ts';
import {
  KINDS,
  type Kind,
  type Learned,
  type Lesson,
  learn,
  learningById,
  MAX_LEARNING_CHARS,
  ORIGINS,
  unannouncedNotes,
  withMemory,
} from '../lib/features/memory/index.ts';
import { newCursor, readRecords } from '../lib/files/records.ts';
import type { Project } from '../lib/project.ts';
import { redact } from '../lib/redact.ts';
import { openSession, sessionId } from '../lib/session.ts';
import { plural, randomHex } from '../lib/text.ts';
import { asList, asText } from '../lib/values.ts';
import { addToJson, print } from './support/cli/print.ts';
import { currentProject } from './support/install/target.ts';

const ONLY_THE_USER = 'Nothing was saved: only the user can replace their note, or restore one that was removed.';

export default new Command('remember')
  .description('keep a note for later sessions')
  .argument('[text...]')
  .option('--from <file>', 'read lines of {"text": …}, such as those of `learnings --jsonl`')
  .addOption(new Option('--kind <kind>', 'what sort of note it is').choices(KINDS).default('preference'))
  .addOption(new Option('--supersedes <id>', 'the learning that this one replaces').conflicts('from'))
  .action(async (words: string[], { from, kind, supersedes }: { from?: string; kind: Kind; supersedes?: string }) => {
    const project = currentProject();
    const text = words.join(' ').trim();
    if (Boolean(text) === Boolean(from)) throw new Error('Give either the text to remember or --from FILE.');
    if (from) return rememberAll(project, from, kind);
    if (text.length > MAX_LEARNING_CHARS)
      throw new Error(`A learning has at most ${MAX_LEARNING_CHARS} characters, and this has ${text.length}.`);

    const old = supersedes ? await withMemory(project, (memory) => learningById(memory, supersedes)) : undefined;
    if (old && old.origin !== 'model' && old.origin !== 'evidence' && callingSessionId())
      throw new Error(ONLY_THE_USER);
    const replaced = old?.id;
    const lesson: Lesson = { text, kind, origin: 'request', evidence: randomHex() };
    const [saved] = await save(project, [lesson], { insist: true, supersedes: replaced });
    if (saved?.status === 'refused') throw new Error(ONLY_THE_USER);
    addToJson({ id: saved?.id, status: saved?.status });
    print(
      `${saved?.status === 'new' ? 'Remembered' : 'Reinforced'} ${saved?.id}${replaced ? `, in place of ${replaced}` : ''}.`,
    );
    if (redact(text) !== text) print(`What looks like a secret was masked: ${saved?.text}`);
  });

/** In a session's shell the model is the author, and the user is told of its notes at the end of the turn. */
async function save(project: Project, lessons: Lesson[], how: Parameters<typeof learn>[2]): Promise<Learned[]> {
  const caller = callingSessionId();
  if (!caller) return learn(project, lessons, how);
  const asModel = lessons.map(
    (lesson): Lesson => ({ ...lesson, origin: 'model', standing: lesson.standing ?? lesson.origin === 'request' }),
  );
  const saved = await learn(project, asModel, { ...how, insist: false });
  const added = saved.filter((_, index) => asModel[index]?.standing).map(({ id }) => id);
  unannouncedNotes(openSession(project, sessionId(caller))).update(({ ids }) => ({ ids: [...ids, ...added] }));
  return saved;
}

async function rememberAll(project: Project, file: string, kind: Kind): Promise<void> {
  if (!existsSync(file)) throw new Error(`There is no file ${file}`);
  const cursor = newCursor();
  const records = [...readRecords(file, cursor)];
  const usable = records.filter(({ text }) => asText(text).trim() && asText(text).length <= MAX_LEARNING_CHARS);
  const skipped = cursor.damaged + records.length - usable.length;
  if (usable.length === 0) throw new Error(`${file} has no line like {"text": "…"}.`);

  const lessons = usable.flatMap((record): Lesson[] => {
    const lesson = {
      text: asText(record.text),
      kind: KINDS.find((each) => each === record.kind) ?? kind,
      origin: ORIGINS.find((each) => each === record.origin) ?? 'request',
      at: Date.parse(asText(record.at)) ? new Date(asText(record.at)).toISOString() : undefined,
      files: record.files ? asList(record.files).map(asText) : undefined,
      error: asText(record.error) || undefined,
      topic: asText(record.topic) || undefined,
      mustRecur: record.mustRecur === true || undefined,
      standing: record.standing === true || undefined,
    };
    return Array.from({ length: Math.min(10, Number(record.confirmations) || 1) }, (_, count) => ({
      ...lesson,
      // An export names only the session that it was learned in, and the others must count too.
      session: (count === 0 && asText(record.session)) || undefined,
      evidence: `imported ${count}`,
    }));
  });
  const added = (await save(project, lessons, { restore: true })).filter(({ status }) => status === 'new').length;
  print(`Remembered ${plural(added, 'new learning')} of ${usable.length}.`);
  const masked = usable.filter(({ text }) => redact(asText(text)) !== text).length;
  if (masked) print(`What looks like a secret was masked in ${masked} of them.`);
  if (skipped) print(`Skipped ${plural(skipped, 'line')} with no "text" of up to ${MAX_LEARNING_CHARS} characters.`);
}
