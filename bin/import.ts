import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { Command } from 'commander';
import { type Learned, learnFromSession } from '../lib/features/memory/index.ts';
import { commandLine, openProject, userConfigDir } from '../lib/project.ts';
import { openSession, sessionId } from '../lib/session.ts';
import { oneLine, plural } from '../lib/text.ts';
import { print, progressBar } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('import')
  .description("learn from the project's existing transcripts")
  .argument('[paths...]', 'transcripts, or folders of them; by default those that Claude Code keeps for this project')
  .action(async (paths: string[]) => {
    const project = openProject(findRoot());
    const usual = join(userConfigDir(), 'projects', project.main.replace(/[^a-zA-Z0-9]/g, '-'));
    const files = (paths.length ? paths : [usual]).flatMap(transcriptsAt);
    const results: Learned[] = [];
    const progress = progressBar(files.length);
    for (const file of files) {
      results.push(
        ...(await learnFromSession(openSession(project, sessionId(basename(file, '.jsonl')), resolve(file)))),
      );
      progress();
    }
    const added = results.filter(({ status }) => status === 'new');
    print(
      ...added.map(({ id, text }) => `${id}  ${oneLine(text, 400)}`),
      `Learned ${plural(added.length, 'new thing')} from ${plural(files.length, 'transcript')}.`,
    );
    if (added.length) print(`To drop one: ${commandLine(process.cwd(), 'forget ID')}`);
  });

/** A subagent's transcript is read with its session's. */
function transcriptsAt(path: string): string[] {
  if (!existsSync(path)) throw new Error(`There are no transcripts at ${path}`);
  if (statSync(path).isFile()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).sort();
  return names
    .filter((name) => name.endsWith('.jsonl') && !basename(name).startsWith('agent-'))
    .map((name) => join(path, name));
}
