import { basename, resolve } from 'node:path';
import { Command } from 'commander';
import { archiveSession, hasHistory, isForgotten } from '../lib/features/history/index.ts';
import { type Learned, learnFromSession } from '../lib/features/memory/index.ts';
import { commandLine, openProject, userConfigDir } from '../lib/project.ts';
import { loadConfig, switchOf } from '../lib/runtime/options.ts';
import { openSession, sessionId } from '../lib/session.ts';
import { oneLine, plural } from '../lib/text.ts';
import { errorMessage } from '../lib/values.ts';
import { print, progressBar } from './support/cli/print.ts';
import { withHistory } from './support/history/indexing.ts';
import { transcriptsAt, transcriptsOf } from './support/history/transcripts.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('import')
  .description("archive the project's existing transcripts, and learn from them")
  .argument('[paths...]', 'transcripts, or folders of them; by default those that Claude Code keeps for this project')
  .action(async (paths: string[]) => {
    const project = openProject(findRoot());
    const files = paths.length ? paths.flatMap(transcriptsAt) : await transcriptsOf(project);
    const all = files.map((file) => ({ id: sessionId(basename(file, '.jsonl')), file: resolve(file) }));
    const sessions = all.filter(({ id }) => !isForgotten(project, id));
    const isArchiveOn = switchOf(loadConfig(project, userConfigDir()), 'session-archive') !== false;

    const results: Learned[] = [];
    const failures: string[] = [];
    let archived = 0;
    const progress = progressBar(sessions.length);
    for (const { id, file } of sessions) {
      const session = openSession(project, id, file);
      try {
        if (isArchiveOn && archiveSession(session) > 0) archived++;
        results.push(...(await learnFromSession(session)));
      } catch (error) {
        failures.push(`${file}: ${errorMessage(error)}`);
      }
      progress();
    }
    // Indexing now spares the first search the wait.
    if (hasHistory(project)) await withHistory(project, () => {});

    const added = results.filter(({ status }) => status === 'new');
    print(
      ...added.map(({ id, text }) => `${id}  ${oneLine(text, 400)}`),
      `Learned ${plural(added.length, 'new thing')} from ${plural(sessions.length - failures.length, 'transcript')}.`,
    );
    if (added.length) print(`To drop one: ${commandLine(process.cwd(), 'forget ID')}`);
    if (!isArchiveOn) print('Nothing was archived, as session-archive is disabled.');
    else if (archived === 0) print('There was nothing new to archive.');
    else print(`Archived ${plural(archived, 'session')}. To search: ${commandLine(process.cwd(), 'history WORDS')}`);
    if (all.length > sessions.length) print(`Left out ${plural(all.length - sessions.length, 'forgotten session')}.`);
    if (failures.length) {
      throw new Error(
        [`Could not import ${plural(failures.length, 'transcript')}:`, ...failures.slice(0, 10)].join('\n'),
      );
    }
  });
