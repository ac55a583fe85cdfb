import { realpathSync } from 'node:fs';
import { isatty } from 'node:tty';
import { Command } from 'commander';
import { installDir } from '../lib/project.ts';
import { loadScript, requireScript, scriptFile, scriptNames } from './support/install/scripts.ts';
import { activeInstall, findRoot } from './support/install/target.ts';

export default new Command('run')
  .description('run one hook on the event in standard input')
  .argument('<name>')
  .argument('[args...]')
  .allowUnknownOption()
  .action(async (name: string, args: string[]) => {
    if (isatty(0)) throw new Error(`Expected an event on standard input: hookline run ${name} < event.json`);
    const installed = activeInstall(findRoot())?.dir;
    const dir =
      installed && (scriptNames(installed).includes(name) || !scriptNames(installDir).includes(name))
        ? installed
        : installDir;
    await requireScript(dir, name);
    // A script runs itself when it is the program, with the lib/ that lies beside it.
    process.argv = [process.execPath, realpathSync(scriptFile(dir, name)), ...args];
    await loadScript(dir, name);
  });
