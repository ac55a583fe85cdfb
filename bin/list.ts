import { Command } from 'commander';
import { commandLine, installDir, openProject, userConfigDir } from '../lib/project.ts';
import type { Hook } from '../lib/runtime/hook.ts';
import { loadConfig, switchOf } from '../lib/runtime/options.ts';
import { readEntries, TEMPLATE } from '../lib/runtime/wiring.ts';
import { print, printJson, printTable } from './support/cli/print.ts';
import { pointerToPlugin, runsAsPlugin } from './support/doctor/plugin.ts';
import { loadScript, purposeOf, scriptNames } from './support/install/scripts.ts';
import { hashOnDisk } from './support/install/shipped.ts';
import { activeInstall, findRoot, readReceipt, type Target } from './support/install/target.ts';

export default new Command('list')
  .description('show each hook, its state and its events')
  .option('--json', 'print JSON')
  .action(async ({ json }: { json?: boolean }) => {
    const root = findRoot();
    const isPlugin = runsAsPlugin(root);
    const target = isPlugin ? undefined : activeInstall(root);
    const isRunning = isPlugin || target !== undefined;
    const dir = target?.dir ?? installDir;
    const entries = readEntries(target?.settingsFile ?? TEMPLATE);
    const config = loadConfig(openProject(root), isPlugin || target?.scope === 'user' ? userConfigDir() : undefined);
    const shipped = target && readReceipt(target)?.files;

    const hooks = [];
    for (const name of scriptNames(dir)) {
      const hook = await loadScript(dir, name).catch(() => undefined);
      const events = entries.filter(({ names }) => names.includes(name)).map(({ event }) => event);
      const state = isRunning ? stateOf(hook, events, switchOf(config, name)) : 'available';
      const origin = target ? originOf(target, name, shipped) : 'shipped';
      hooks.push({ name, state, origin, events, purpose: purposeOf(dir, name) });
    }

    if (json) return printJson(hooks);
    printTable([
      ['HOOK', 'STATE', 'EVENTS'],
      ...hooks.map(({ name, state, origin, events }) => [
        name,
        origin === 'shipped' ? state : `${state}, ${origin}`,
        events.join(', '),
      ]),
    ]);
    if (!isRunning) print('', whyNoneRuns());
  });

const whyNoneRuns = (): string =>
  pointerToPlugin('list') ?? `None is installed here. Run: ${commandLine(process.cwd(), 'init')}`;

function stateOf(hook: Hook | undefined, events: string[], switched: boolean | undefined): string {
  if (!hook) return 'broken';
  if (events.length === 0) return 'unwired';
  const isOn = switched ?? hook.enabled ?? true;
  return isOn ? 'on' : 'off';
}

function originOf(target: Target, name: string, shipped: Record<string, string> | undefined): string {
  const path = `hooks/${name}.ts`;
  const hash = shipped?.[path];
  if (hash === hashOnDisk(target, path)) return 'shipped';
  return hash ? 'edited' : 'added';
}
