/** Checks the hooks that run in a project, be they a copy's or the plugin's. */
import { dirname } from 'node:path';
import { switchedOff } from '../../../lib/clients/claude-code/settings.ts';
import { codexEntries, codexHooksFile, countTrusted } from '../../../lib/clients/codex/settings.ts';
import { git } from '../../../lib/git.ts';
import { type Config, EVERY_HOOK, LOCAL_OPTIONS_FILE, switchIn, unknownHooks } from '../../../lib/runtime/options.ts';
import { pluginData } from '../../../lib/runtime/packages.cjs';
import { isPlugin } from '../../../lib/runtime/user-wide.ts';
import { readEntries } from '../../../lib/runtime/wiring.ts';
import { plural } from '../../../lib/text.ts';
import { errorMessage } from '../../../lib/values.ts';
import { commandToRun, shownPath } from '../cli/print.ts';
import { buildBundles } from '../install/bundles.ts';
import { requireOwnInstall } from '../install/files.ts';
import { VERSION } from '../install/library.ts';
import { adviceFor, configOf, loadScripts, scriptNames, unmetNeed } from '../install/scripts.ts';
import { findSlips } from '../install/slips.ts';
import { notInstalled, pointerToPlugin, readReceipt, runningInstall, type Target } from '../install/target.ts';
import { type Finding, note, ok, problem, warning } from './finding.ts';
import { checkFiles, checkSettings, checkWiring } from './install.ts';

export async function checkHooks(root: string): Promise<Finding[]> {
  const target = runningInstall(root);
  const pointer = !target && pointerToPlugin('doctor');
  if (!target) return [pointer ? note(pointer) : problem(notInstalled(root))];
  const findings = isPlugin() && !target.isPlugin ? [note('The plugin stands down here, for another install.')] : [];
  try {
    findings.push(...checkSwitches(target));
    if (target.isPlugin) findings.push(ok(`The plugin's data is in ${shownPath(pluginData(target.dir) ?? '')}`));
    else {
      requireOwnInstall(target);
      findings.push(...(await checkFiles(target)));
      const unbuilt = await buildBundles(target);
      if (unbuilt) throw new Error(unbuilt);
    }
    findings.push(...(await checkScripts(target)));
  } catch (error) {
    findings.push(problem(`Hookline cannot run: ${errorMessage(error)}`));
  }
  findings.push(
    ...(await checkCodex(target).catch((error) => [problem(`No hook runs in Codex: ${errorMessage(error)}`)])),
  );
  if (findings.some(({ level }) => level === 'error')) return findings;
  const kind = target.isPlugin ? `plugin, ${VERSION}` : `${target.scope}, ${readReceipt(target)?.version}`;
  const events = plural(readEntries(target.settingsFile).length, 'event');
  const scripts = plural(scriptNames(target.dir).length, 'script');
  return [ok(`${scripts} on ${events} in ${shownPath(target.dir)} (${kind})`), ...findings];
}

function checkSwitches({ root, isPlugin }: Target): Finding[] {
  const { allHooksIn, plugins } = switchedOff(root);
  const disabled = plugins.filter((id) => isPlugin && id.startsWith('hookline@'));
  const findings = disabled.map((id) => warning(`${id} is disabled. Run: claude plugin enable ${id}`));
  return allHooksIn ? [problem(`${allHooksIn} sets disableAllHooks.`), ...findings] : findings;
}

async function checkScripts(target: Target): Promise<Finding[]> {
  const config = configOf(target);
  const scripts = await loadScripts(target);
  const findings = [...config.problems, ...(await unknownHooks(config, scriptNames(target.dir)))].map(problem);
  findings.push(...(await checkLocalOptions(config)));
  if (!target.isPlugin) findings.push(...(await checkSettings(target, scripts)));
  const wired = readEntries(target.settingsFile).flatMap(({ names }) => names);
  const takenOut = readReceipt(target)?.unwired?.filter((name) => !wired.includes(name));

  for (const script of scripts.filter(({ name }) => !takenOut?.includes(name))) {
    const { name, hook, failure = '', problems = [], isDisabled } = script;
    if (isDisabled) findings.push(...unmetNeed(scripts, name).map(warning));
    else if (!hook) findings.push(problem(failure));
    else findings.push(...problems.map(problem), ...(await findSlips(name, hook)));
    if (!isDisabled && !target.isPlugin) findings.push(...checkWiring(target, script));
  }
  return [...findings, ...(await adviceFor(target, scripts)).map(note)];
}

async function checkLocalOptions(config: Config): Promise<Finding[]> {
  const ofAll = switchIn(config, EVERY_HOOK);
  const findings = ofAll?.isOn === false ? [warning(`${shownPath(ofAll.file)} switches off every hook.`)] : [];
  const file = config.layers.find((layer) => layer.file.endsWith(LOCAL_OPTIONS_FILE))?.file;
  const isExposed = file && (await git(dirname(file), ['ls-files', '-co', '--exclude-standard', LOCAL_OPTIONS_FILE]));
  if (!isExposed) return findings;
  return [...findings, warning(`${shownPath(file)} is for you alone. Untrack it, or add it to .gitignore.`)];
}

/** Codex skips an entry that the user has not trusted, and `codex exec` does not say so. */
async function checkCodex({ root, dir }: Target): Promise<Finding[]> {
  const entries = readEntries(codexHooksFile(root));
  if (entries.length === 0) return [];
  const missing = codexEntries(root, dir).flatMap(([event]) =>
    entries.some((each) => each.event === event) ? [] : event,
  );
  const init = commandToRun('init --client codex', dir);
  if (missing.length) return [warning(`No hook runs in Codex at ${missing.join(', ')}. Run: ${init}`)];
  const trusted = await countTrusted(root, entries[0]?.fields.command);
  if (trusted === undefined) return [note('Codex is wired, but did not say whether it trusts the hooks.')];
  if (trusted >= entries.length) return [ok('Codex trusts the hooks')];
  return [
    warning(
      `Codex skips ${plural(entries.length - trusted, 'hook')}. Start it here, and trust the project and its hooks.`,
    ),
  ];
}
