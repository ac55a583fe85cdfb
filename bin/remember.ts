import { existsSync } from 'node:fs';
import { Command, Option } from 'commander';
import {
  KINDS,
  type Kind,
  type Lesson,
  learn,
  learningById,
  MAX_LEARNING_CHARS,
  ORIGINS,
  withMemory,
} from '../lib/features/memory/index.ts';
import { newCursor, readRecords } from '../lib/files/records.ts';
import { openProject, type Project } from '../lib/project.ts';
import { redact } from '../lib/redact.ts';
import { plural, randomHex } from '../lib/text.ts';
import { asList, asText } from '../lib/values.ts';
import { addToJson, print } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('remember')
  .description('keep a note for later sessions')
  .argument('[text...]')
  .option('--from <file>', 'read lines of {"text": …}, such as those of `learnings --jsonl`')
  .addOption(new Option('--kind <kind>', 'what sort of note it is').choices(KINDS).default('preference'))
  .addOption(new Option('--supersedes <id>', 'the learning that this one replaces').conflicts('from'))
  .action(async (words: string[], { from, kind, supersedes }: { from?: string; kind: Kind; supersedes?: string }) => {
    const project = openProject(findRoot());
    const text = words.join(' ').trim();
    if (Boolean(text) === Boolean(from)) throw new Error('Give either the text to remember or --from FILE.');
    if (from) return rememberAll(project, from, kind);
    if (text.length > MAX_LEARNING_CHARS)
      throw new Error(`A learning has at most ${MAX_LEARNING_CHARS} characters, and this has ${text.length}.`);

    const replaced = supersedes && (await withMemory(project, (memory) => learningById(memory, supersedes).id));
    const [saved] = await learn(project, [{ text, kind, origin: 'request', evidence: randomHex() }], {
      insist: true,
      supersedes: replaced,
    });
    addToJson({ id: saved?.id, status: saved?.status });
    print(
      `${saved?.status === 'new' ? 'Remembered' : 'Reinforced'} ${saved?.id}${replaced ? `, in place of ${replaced}` : ''}.`,
    );
    if (redact(text) !== text) print(`What looks like a secret was masked: ${saved?.text}`);
  });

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
    };
    return Array.from({ length: Math.min(10, Number(record.confirmations) || 1) }, (_, count) => ({
      ...lesson,
      // An export names only the session that it was learned in, and the others must count too.
      session: (count === 0 && asText(record.session)) || undefined,
      evidence: `imported ${count}`,
    }));
  });
  const added = (await learn(project, lessons, { restore: true })).filter(({ status }) => status === 'new').length;
  print(`Remembered ${plural(added, 'new learning')} of ${usable.length}.`);
  const masked = usable.filter(({ text }) => redact(asText(text)) !== text).length;
  if (masked) print(`What looks like a secret was masked in ${masked} of them.`);
  if (skipped) print(`Skipped ${plural(skipped, 'line')} with no "text" of up to ${MAX_LEARNING_CHARS} characters.`);
}
