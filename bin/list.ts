import { Command } from 'commander';
import { readEntries } from '../lib/runtime/wiring.ts';
import { commandToRun, print, printJson, printTable } from './support/cli/print.ts';
import { loadScripts, purposeOf, type Script } from './support/install/scripts.ts';
import { hashOnDisk } from './support/install/shipped.ts';
import {
  findRoot,
  pointerToPlugin,
  readReceipt,
  runningInstall,
  type Target,
  thisPackage,
} from './support/install/target.ts';

export default new Command('list')
  .description('show each hook, its state and its events')
  .action(async ({ json }: { json?: boolean }) => {
    const root = findRoot();
    const running = runningInstall(root);
    const target = running ?? thisPackage(root);
    const entries = readEntries(target.settingsFile);
    const hooks = (await loadScripts(target)).map((script) => {
      const { name } = script;
      const events = entries.filter(({ names }) => names.includes(name)).map(({ event }) => event);
      const state = running ? stateOf(script, events) : 'available';
      const origin = running && !running.isPlugin ? originOf(running, name) : 'shipped';
      return { name, state, origin, events, purpose: purposeOf(target.dir, name) };
    });

    if (json) return printJson(hooks);
    const rows = hooks.map(({ name, state, origin, events }) => {
      return [name, origin === 'shipped' ? state : `${state}, ${origin}`, events.join(', ')];
    });
    printTable([['HOOK', 'STATE', 'EVENTS'], ...rows]);
    if (!running) print('', pointerToPlugin('list') ?? `None is installed here. Run: ${commandToRun('init')}`);
  });

function stateOf({ failure, isOn }: Script, events: string[]): string {
  if (failure) return 'broken';
  if (events.length === 0) return 'unwired';
  return isOn ? 'on' : 'off';
}

function originOf(target: Target, name: string): string {
  const path = `hooks/${name}.ts`;
  const hash = readReceipt(target)?.files[path];
  if (hash === hashOnDisk(target, path)) return 'shipped';
  return hash ? 'edited' : 'added';
}
