/** The commands that the map lists. Those that sessions really run come first. */
import { existsSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { isShellTool } from '../../clients/index.ts';
import { pastable } from '../../files/folders.cjs';
import { listOwn } from '../../files/own.cjs';
import { readRecords } from '../../files/records.ts';
import { listFolder } from '../../files/state.ts';
import type { Project } from '../../project.ts';
import { commandsIn, isManifest, TASK_FILES, tasksIn } from '../../toolchains/index.ts';
import { asText } from '../../values.ts';

const MAX = { workspaces: 4, sessions: 20 };

/** Those of the root or, if it has none, of the first few workspaces. */
export function mainCommands(project: Project, workspaces: string[], mayRead: (path: string) => boolean): string[] {
  const { root } = project;
  const sessions = commandsOfSessions(project);
  const commandsAt = (path: string): string[] => {
    const folder = join(root, path);
    const sources = [...listFolder(folder).filter((name) => isManifest(name)), ...TASK_FILES];
    // One denied file hides all of a folder's commands, since the others could mislead without its tasks.
    const isDenied = sources.some((name) => existsSync(join(folder, name)) && !mayRead(posix.join(path, name)));
    const commands = isDenied ? [] : [...usedIn(folder, root, sessions), ...usualIn(folder, root)];
    return commands.map((command) => (path === '.' ? command : `cd ${pastable(folder, root)} && ${command}`));
  };
  const ofRoot = commandsAt('.');
  const commands = ofRoot.length ? ofRoot : workspaces.slice(0, MAX.workspaces).flatMap(commandsAt);
  return [...new Set(commands)];
}

function usualIn(folder: string, root: string): string[] {
  const commands = commandsIn(folder, root);
  const main = commands.filter(({ isVariant }) => !isVariant);
  // Of the variants, only those of the tests are needed often, or those that have no main task.
  const variants = commands.filter(
    ({ isVariant, kind }) => isVariant && (kind === 'test' || !main.some((each) => each.kind === kind)),
  );
  // A watcher never ends, so the model cannot use it as a check.
  const ending = variants.filter(({ command, kind }) => kind === 'run' || !/[:_.-]watch$/.test(command));
  return [...main, ...ending.sort((a, b) => a.command.length - b.command.length)].map(({ command }) => command);
}

/** Spaces around each word, and no `run`, which most runners let one leave out. */
const asWords = (line: string): string => ` ${line.replace(/[\s;&|()]+/g, ' ')} `.replaceAll(' run ', ' ');

/** The tasks that any session has run, by the number of such sessions. */
function usedIn(folder: string, root: string, sessions: string[]): string[] {
  return [...commandsIn(folder, root), ...tasksIn(folder, root)]
    .map(({ command }) => ({ command, uses: sessions.filter((text) => text.includes(asWords(command))).length }))
    .filter(({ uses }) => uses > 0)
    .sort((a, b) => b.uses - a.uses)
    .map(({ command }) => command);
}

/** For each of the latest sessions, the words of its commands that succeeded. */
function commandsOfSessions({ logDir }: Project): string[] {
  const logs = listOwn(logDir, /^session_.+\.jsonl$/).map((name) => join(logDir, name));
  const dated = logs.map((file) => ({ file, time: statSync(file).mtimeMs })).sort((a, b) => b.time - a.time);
  return dated.slice(0, MAX.sessions).map(({ file }) => {
    const calls = [...readRecords(file)].filter(({ tool_name, ok }) => ok && isShellTool(asText(tool_name)));
    return calls.map(({ summary }) => asWords(asText(summary))).join('\n');
  });
}
