import { basename, resolve } from 'node:path';
import { Command } from 'commander';
import { sessionIdOf } from '../lib/clients/index.ts';
import { archivedIds, archiveSession, hasHistory, isForgotten, withHistory } from '../lib/features/history/index.ts';
import { type Lesson, learn } from '../lib/features/memory/index.ts';
import { sessionLessons } from '../lib/features/transcript/index.ts';
import { commandLine, type Project, userConfigDir } from '../lib/project.ts';
import { loadConfig, switchOf } from '../lib/runtime/options.ts';
import { openSession, sessionId } from '../lib/session.ts';
import { oneLine, plural, someOf } from '../lib/text.ts';
import { errorMessage } from '../lib/values.ts';
import { print, progressBar } from './support/cli/print.ts';
import { transcriptsAt, transcriptsOf } from './support/history/transcripts.ts';
import { currentProject } from './support/install/target.ts';

export default new Command('import')
  .description("archive the project's existing transcripts, and learn from them")
  .argument(
    '[paths...]',
    'transcripts, or folders of them; by default those that Claude Code and Codex keep for this project',
  )
  .action(importTranscripts);

export async function importTranscripts(paths: string[]): Promise<void> {
  const project = currentProject();
  const files = paths.length ? paths.flatMap(transcriptsAt) : await transcriptsOf(project);
  const all = files.map((file) => ({ id: sessionId(sessionIdOf(file)), file: resolve(file) }));
  const sessions = all.filter(({ id }) => !isForgotten(project, id));
  const isArchiveOn = switchOf(loadConfig(project, userConfigDir()), 'session-archive') !== false;

  const lessons: Lesson[] = [];
  const failures: string[] = [];
  let archived = 0;
  const progress = progressBar(sessions.length);
  for (const { id, file } of sessions) {
    const session = openSession(project, id, file);
    try {
      if (isArchiveOn && archiveSession(session, { durable: false }) > 0) archived++;
      lessons.push(...sessionLessons(session).map((lesson) => ({ ...lesson, session: id })));
    } catch (error) {
      failures.push(`${file}: ${errorMessage(error)}`);
    }
    progress();
  }
  // Indexing now spares the first search the wait.
  if (hasHistory(project)) await withHistory(project, () => {});

  const added = (await learn(project, lessons)).filter(({ status }) => status === 'new');
  print(
    ...added.map(({ id, text }) => `${id}  ${oneLine(text, 400)}`),
    `Learned ${plural(added.length, 'new thing')} from ${plural(sessions.length - failures.length, 'transcript')}.`,
  );
  if (added.length) print(`To drop one: ${commandLine(process.cwd(), 'forget ID')}`);
  // The client's own folders are full of sessions in which nothing was said, so only named ones are checked.
  if (isArchiveOn) print(archivedLine(archived), ...withoutConversation(project, paths.length ? sessions : []));
  else print('Nothing was archived, as session-archive is disabled.');
  if (all.length > sessions.length) print(`Left out ${plural(all.length - sessions.length, 'forgotten session')}.`);
  if (failures.length) {
    throw new Error(
      [`Could not import ${plural(failures.length, 'transcript')}:`, ...failures.slice(0, 10)].join('\n'),
    );
  }
}

function archivedLine(count: number): string {
  if (count === 0) return 'There was nothing new to archive.';
  return `Archived ${plural(count, 'session')}. To search: ${commandLine(process.cwd(), 'history WORDS')}`;
}

function withoutConversation(project: Project, sessions: { id: string; file: string }[]): string[] {
  const archived = new Set(archivedIds(project));
  const names = sessions.filter(({ id }) => !archived.has(id)).map(({ file }) => basename(file));
  return names.length ? [`No conversation in a known format was found in: ${someOf(names, 3)}`] : [];
}
