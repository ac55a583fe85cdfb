/** Checks the plugin, which has no settings or receipt of its own: its packages, scripts and options. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pastable } from '../../../lib/files/folders.cjs';
import { readJsonc } from '../../../lib/files/jsonc.ts';
import { commandLine, installDir, type Project, userConfigDir } from '../../../lib/project.ts';
import { type Config, loadConfig, resolveOptions, switchOf, unknownHooks } from '../../../lib/runtime/options.ts';
import { knownPlugins, pluginData } from '../../../lib/runtime/packages.cjs';
import { hasOwnInstall, isPlugin } from '../../../lib/runtime/user-wide.ts';
import { oneLine, plural } from '../../../lib/text.ts';
import { asFields, errorMessage, type Fields } from '../../../lib/values.ts';
import { loadScript, purposeOf, scriptNames } from '../install/scripts.ts';
import { type Finding, note, ok, problem, warning } from './finding.ts';

/** Whether this command is the plugin's, and the plugin does not stand down in `root`. */
export const runsAsPlugin = (root: string): boolean => isPlugin() && !hasOwnInstall(root);

/** For a command from another package, such as one through npx: how to ask the user's plugin instead. */
export function pointerToPlugin(args: string): string | undefined {
  const plugin = knownPlugins().find(({ install }) => install !== installDir && existsSync(install));
  return plugin && `Hookline has run as a plugin. For that, run: ${commandLine(process.cwd(), args, plugin.install)}`;
}

export async function checkPlugin(project: Project): Promise<Finding[]> {
  try {
    const names = scriptNames(installDir);
    const config = loadConfig(project, userConfigDir());
    const findings = [
      ...checkSwitches(project),
      ...[...config.problems, ...(await unknownHooks(config, names))].map(problem),
    ];
    for (const name of names) findings.push(...(await checkScript(name, config, project)));

    const { version } = readJsonc(join(installDir, 'package.json')) ?? {};
    const where = `${pastable(installDir, process.cwd())} (plugin, ${version})`;
    const data = pastable(pluginData(installDir) ?? '', process.cwd());
    return [ok(`${plural(names.length, 'script')} in ${where}`), ok(`The plugin's data is in ${data}`), ...findings];
  } catch (error) {
    return [problem(`Hookline cannot run: ${errorMessage(error)}`)];
  }
}

/** The settings that keep the client from starting the plugin. Of these files, a later one overrides an earlier. */
function checkSwitches({ root }: Project): Finding[] {
  const files = [
    join(userConfigDir(), 'settings.json'),
    join(root, '.claude', 'settings.json'),
    join(root, '.claude', 'settings.local.json'),
  ];
  const findings: Finding[] = [];
  const plugins: Fields = {};
  for (const file of files) {
    const settings = readJsonc(file);
    if (settings?.disableAllHooks) findings.push(problem(`${file} sets disableAllHooks.`));
    Object.assign(plugins, asFields(settings?.enabledPlugins));
  }
  const disabled = Object.keys(plugins).filter((id) => id.startsWith('hookline@') && plugins[id] === false);
  return [...findings, ...disabled.map((id) => warning(`${id} is disabled. Run: claude plugin enable ${id}`))];
}

async function checkScript(name: string, config: Config, project: Project): Promise<Finding[]> {
  const chosen = switchOf(config, name);
  if (chosen === false) return [];
  try {
    const hook = await loadScript(installDir, name);
    if (!(chosen ?? hook.enabled ?? true)) {
      const cure = `To switch it on, put "${name}": { "enabled": true } in .claude/hookline.json`;
      return [note(`${name} is off. ${purposeOf(installDir, name)} ${cure}`)];
    }
    const { options, problems } = await resolveOptions(config, name, hook);
    const unmet = (hook.needs ?? []).filter((need) => switchOf(config, need) === false);
    const advice = (await hook.advise?.({ options, project })) ?? [];
    return [
      ...problems.map(problem),
      ...unmet.map((need) => warning(`${need} is off, but is needed by ${name}.`)),
      ...advice.map(note),
    ];
  } catch (error) {
    return [problem(`${name} does not load: ${oneLine(errorMessage(error), 400)}`)];
  }
}
