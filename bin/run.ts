import { existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { Command } from 'commander';
import { loadersOf } from '../lib/launch.cjs';
import { installDir, libraryDir } from '../lib/project.ts';
import { libraryIn } from '../lib/runtime/installed.cjs';
import { hasReceipt, requirePackages } from '../lib/runtime/packages.cjs';
import { isFileName, requireScript, scriptFile, scriptNames } from './support/install/scripts.ts';
import { activeInstall, findRoot } from './support/install/target.ts';

export default new Command('run')
  .description('run one hook, or a script file of your own, on the event in standard input')
  .argument('<name>', "a hook's name, or a path such as ./guard.ts")
  .argument('[args...]')
  .allowUnknownOption()
  .action(async (name: string, args: string[], { json }: { json?: boolean }) => {
    if (isatty(0)) throw new Error(`Expected an event on standard input: hookline run ${name} < event.json`);
    if (isFileName(name)) {
      if (!existsSync(name)) throw new Error(`There is no file ${name}`);
      return runFile(realpathSync(name), installDir, args, json);
    }
    const installed = activeInstall(findRoot())?.dir;
    const isOnlyInPackage =
      scriptNames(libraryDir).includes(name) && !(installed && scriptNames(installed).includes(name));
    const dir = installed && !isOnlyInPackage ? installed : libraryDir;
    await requireScript(dir, name);
    requirePackages(dir);
    return runFile(realpathSync(scriptFile(dir, name)), dir, args, json);
  });

/** The script and the runtime of the install `dir` go into one bundle, so that they share one copy of its lib/. */
async function runFile(file: string, dir: string, args: string[], asJson = false): Promise<void> {
  const library = hasReceipt(dir) ? realpathSync(libraryIn(dir)) : dir;
  const [loadRuntime, loadScript] = await loadersOf([join(library, 'lib', 'runtime', 'alone.ts'), file]);
  const runtime = await loadRuntime?.();
  const script = await loadScript?.().catch(({ message, place = file }) =>
    Promise.reject(new Error(`${place}: ${message}`)),
  );
  if (!script.default) throw new Error(`${file} must \`export default defineHook(import.meta, { … })\``);
  await runtime.runAlone(file, script.default, args, asJson);
}
