import { hostname } from 'node:os';
import { basename } from 'node:path';
import { Command } from 'commander';
import { git } from '../lib/git.ts';
import { openProject } from '../lib/project.ts';
import { someOf } from '../lib/text.ts';
import { errorMessage } from '../lib/values.ts';
import { print } from './support/cli/print.ts';
import { logsOf, rootOfLogs } from './support/report/logs.ts';
import { count } from './support/report/units.ts';
import { URL_VARIABLE, withDatabase } from './support/team/connection.ts';
import { pushLogs } from './support/team/push.ts';
import { ensureSchema } from './support/team/schema.ts';

interface Flags {
  from?: string;
  project?: string;
  machine?: string;
  withText?: boolean;
}

export default new Command('push')
  .description("send the new entries of the project's logs to a PostgreSQL database")
  .argument('[url]', `a postgres:// URL (default: ${URL_VARIABLE})`)
  .option('--from <dir>', 'another project, an experiment or a folder of logs')
  .option('--project <name>', "the project's name there (default: the origin's owner/name, or the folder's name)")
  .option('--machine <name>', "this machine's name there (default: its host name)")
  .option('--with-text', 'also send commands and paths')
  .action(async (url: string | undefined, flags: Flags) => {
    const root = rootOfLogs(flags.from);
    const project = flags.project || (await nameOfProject(root));
    const machine = flags.machine || hostname();
    let sent = 0;
    const onStored = (entries: number): void => {
      sent += entries;
    };
    const soFar = (): string => `${count(sent)} ${sent === 1 ? 'entry' : 'entries'}`;

    await withDatabase(url, async (database) => {
      await ensureSchema(database);
      const push = { database, project, machine, withText: Boolean(flags.withText), onStored, onUnreadable };
      const rewritten = await pushLogs(push, logsOf(root)).catch((error) => {
        throw new Error(`${errorMessage(error)}\nIt stopped after ${soFar()}. Run it again to send the rest.`);
      });
      print(`Pushed ${soFar()} of ${project} to ${database.name}.`);
      if (rewritten.length) {
        const names = rewritten.map((file) => basename(file));
        throw new Error(
          `Left out, because they were edited after they were pushed: ${someOf(names, 5)}. To send one afresh, delete its row in hookline.sessions.`,
        );
      }
    });
  });

function onUnreadable(file: string): void {
  console.error(`Left out ${basename(file)}: none of its lines is a log entry.`);
}

/** Every clone of a repository gives the same name, whatever its folder and whichever way it reaches the origin. */
async function nameOfProject(root: string): Promise<string> {
  const origin = (await git(root, ['config', '--get', 'remote.origin.url']))?.trim() ?? '';
  const path =
    URL.canParse(origin) && new URL(origin).host ? new URL(origin).pathname : /^[^/\\]{2,}:([^/].*)/.exec(origin)?.[1];
  return path?.replace(/^\/|(\.git)?\/?$/g, '') || basename(openProject(root).main);
}
