/** Checks the settings, the scripts and their options. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pastable } from '../../../lib/files/folders.cjs';
import { readJsonc } from '../../../lib/files/jsonc.ts';
import { commandLine, type Project } from '../../../lib/project.ts';
import { eventsOf, starves, unknownHandlers } from '../../../lib/runtime/handlers.ts';
import { isOptional } from '../../../lib/runtime/installed.cjs';
import { type Config, resolveOptions, switchOf, unknownHooks } from '../../../lib/runtime/options.ts';
import { requirePackages } from '../../../lib/runtime/packages.cjs';
import { type Entry, readEntries } from '../../../lib/runtime/wiring.ts';
import { didYouMean, oneLine, plural, someOf } from '../../../lib/text.ts';
import { errorMessage } from '../../../lib/values.ts';
import { buildBundles } from '../install/bundles.ts';
import { isWiredTwice, localTwin } from '../install/double-wiring.ts';
import { objectionToInstall } from '../install/files.ts';
import { unfinishedPackages } from '../install/packages.ts';
import { adviceFor, configOf, loadScript, loadWired, scriptNames, unmetNeeds } from '../install/scripts.ts';
import { keysLacking, strictnessProblem } from '../install/settings.ts';
import { isRunningFrom, readReceipt, type Target } from '../install/target.ts';
import { miscasedTools } from '../install/tool-names.ts';
import { type Finding, note, ok, problem, warning } from './finding.ts';

export async function checkInstall(project: Project, target: Target | undefined): Promise<Finding[]> {
  if (!target)
    return [problem(`Hookline is not installed in ${project.root}. Run: ${commandLine(process.cwd(), 'init')}`)];
  try {
    const objection = objectionToInstall(target);
    if (objection) return [problem(`${objection}.`)];
    requirePackages(target.dir);
    const unfinished = unfinishedPackages(target).filter((name) => !isOptional(name));
    if (unfinished.length) {
      const cure = `npm ci --ignore-scripts --prefix ${pastable(target.dir, process.cwd())}`;
      return [problem(`npm did not finish installing ${someOf(unfinished, 3)}. Run: ${cure}`)];
    }
    const entries = readEntries(target.settingsFile);
    const names = scriptNames(target.dir);
    const config = configOf(target, project);
    const findings = [
      ...(await checkSettings(project, target, entries, names)),
      ...[...config.problems, ...(await unknownHooks(config, names))].map(problem),
    ];
    const unbuilt = await buildBundles(target);
    if (unbuilt) return [...findings, problem(`No hook can run: ${unbuilt}`)];
    for (const name of names) findings.push(...(await checkScript(target, name, entries, config)));
    findings.push(...(await unmetNeeds(target, project)).map(({ message }) => warning(message)));
    findings.push(...(await adviceFor(target, project)).map(note));

    if (findings.some(({ level }) => level === 'error')) return findings;
    const where = `${pastable(target.dir, process.cwd())} (${target.scope}, ${readReceipt(target)?.version})`;
    return [ok(`${plural(names.length, 'script')} on ${plural(entries.length, 'event')} in ${where}`), ...findings];
  } catch (error) {
    return [problem(`Hookline cannot run: ${errorMessage(error)}`)];
  }
}

async function checkSettings(project: Project, target: Target, entries: Entry[], known: string[]): Promise<Finding[]> {
  const file = target.settingsFile;
  const init = commandLine(process.cwd(), target.scope === 'user' ? 'init --user' : 'init', target.dir);
  const findings = entries.length ? [] : [problem(`No hook is wired in ${file}. Run: ${init}`)];
  const ignored = strictnessProblem(file);
  if (ignored) findings.push(problem(ignored));
  for (const other of new Set([
    file,
    ...['settings.json', 'settings.local.json'].map((name) => join(project.root, '.claude', name)),
  ])) {
    if (readJsonc(other)?.disableAllHooks) findings.push(problem(`${other} sets disableAllHooks.`));
  }
  if (entries.some(({ launcher }) => !launcher.startsWith('$') && !existsSync(launcher))) {
    findings.push(problem(`${file} names a launcher that has moved. Run: ${init}`));
  }
  // An older copy would not know how to mend these.
  const update = commandLine(process.cwd(), target.scope === 'user' ? 'update --user' : 'update');
  const mend = isRunningFrom(target) ? init : update;
  if (entries.some((entry) => keysLacking(entry).length)) {
    findings.push(warning(`The entries in ${file} make Copilot CLI deny every tool call. Run: ${mend}`));
  }
  if (isWiredTwice(target)) {
    const both = `${basename(file)} and ${basename(localTwin(target).settingsFile)}`;
    findings.push(warning(`Hookline is wired twice, in ${both}. To take the local entries out, run: ${mend}`));
  }
  for (const name of new Set(entries.flatMap(({ names }) => names))) {
    if (!known.includes(name))
      findings.push(problem(`${file} wires "${name}", which is no script.${await didYouMean(name, known)}`));
  }
  return findings;
}

async function checkScript(target: Target, name: string, entries: Entry[], config: Config): Promise<Finding[]> {
  const wired = entries.filter(({ names }) => names.includes(name));
  const isTakenOut = wired.length === 0 && readReceipt(target)?.unwired?.includes(name);
  if (isTakenOut || switchOf(config, name) === false) return [];
  try {
    const hook = await loadScript(target.dir, name);
    const { problems } = await resolveOptions(config, name, hook);
    const findings = problems.map(problem);
    for (const { isMisspelt, message } of await unknownHandlers(hook)) {
      findings.push((isMisspelt ? problem : warning)(`${name}: ${message}`));
    }
    findings.push(...miscasedTools(name, hook).map(warning));
    const enable = commandLine(process.cwd(), `enable ${name}`, target.dir);
    const wanted = await loadWired(target, name);
    for (const { event, matcher } of wired) {
      if (matcher !== readReceipt(target)?.matchers?.[event] || !starves(matcher, wanted, event)) continue;
      findings.push(problem(`${name} wants tools that the ${event} matcher keeps from it. Run: ${enable}`));
    }
    const unwired = eventsOf(wanted).filter((event) => !wired.some((entry) => entry.event === event));
    if (entries.length && unwired.length) {
      findings.push(warning(`${name} handles ${unwired.join(', ')} but is not wired to it. To wire it: ${enable}`));
    }
    return findings;
  } catch (error) {
    return [problem(`${name} does not load: ${oneLine(errorMessage(error), 400)}`)];
  }
}
