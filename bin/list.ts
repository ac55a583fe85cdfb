import { Command } from 'commander';
import { type Config, LOCAL_OPTIONS_FILE, OPTIONS_FILE, switchIn } from '../lib/runtime/options.ts';
import { readEntries } from '../lib/runtime/wiring.ts';
import { commandToRun, print, printAdvice, printJson, printTable, shownPath } from './support/cli/print.ts';
import { configOf, loadScripts, purposeOf, requireScript, type Script } from './support/install/scripts.ts';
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
  .description("show each hook, its state and its events, or one hook's options")
  .argument('[name]', 'a hook')
  .action(async (chosen: string | undefined, { json }: { json?: boolean }) => {
    const root = findRoot();
    const running = runningInstall(root);
    const target = running ?? thisPackage(root);
    const entries = readEntries(target.settingsFile);
    if (chosen) await requireScript(target.dir, chosen);
    const scripts = await loadScripts(target);
    const config = configOf(target);
    const hooks = scripts.map((script) => {
      const { name } = script;
      const events = entries.filter(({ names }) => names.includes(name)).map(({ event }) => event);
      const state = running ? stateOf(script, events) : 'available';
      const origin = running && !running.isPlugin ? originOf(running, name) : 'shipped';
      return { name, state, origin, events, purpose: purposeOf(target.dir, name), options: optionsOf(config, script) };
    });

    const one = hooks.find(({ name }) => name === chosen);
    if (json) return printJson(one ?? hooks);
    if (one) {
      printAdvice(`${one.name} (${one.state}): ${one.purpose}`);
      print('');
      const rows = one.options.map(({ name, value, from }) => [name, JSON.stringify(value) ?? 'unset', from]);
      printTable([['OPTION', 'VALUE', 'FROM'], ...rows]);
      const { problems = [], failure = [] } = scripts.find(({ name }) => name === chosen) ?? {};
      for (const problem of config.problems.concat(problems, failure)) printAdvice(`Warning: ${problem}`);
      return print('', `Set them in .claude/${OPTIONS_FILE}, or your own in .claude/${LOCAL_OPTIONS_FILE}`);
    }
    const rows = hooks.map(({ name, state, origin, events }) => {
      return [name, origin === 'shipped' ? state : `${state}, ${origin}`, events.join(', ')];
    });
    printTable([['HOOK', 'STATE', 'EVENTS'], ...rows]);
    if (!running) print('', pointerToPlugin('list') ?? `None is installed here. Run: ${commandToRun('init')}`);
  });

function optionsOf(config: Config, { name, isOn, failure, options = {}, sources = {} }: Script) {
  if (failure) return [];
  const files: Record<string, string | undefined> = { ...sources, enabled: switchIn(config, name)?.file };
  return Object.entries({ enabled: isOn, ...options }).map(([key, value]) => {
    const file = files[key];
    return { name: key, value, from: file ? shownPath(file) : 'default' };
  });
}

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
