/** Checks what only a copy has: its packages, its files and its entries in the settings. */
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isOwn } from '../../../lib/files/own.cjs';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { eventsOf, starves } from '../../../lib/runtime/handlers.ts';
import { pinOf } from '../../../lib/runtime/installed.cjs';
import { launcherOf, readEntries } from '../../../lib/runtime/wiring.ts';
import { didYouMean, someOf } from '../../../lib/text.ts';
import { commandToRun } from '../cli/print.ts';
import { ignoredPaths, pathsToCommit, whyUnshared, worktreeAdvice } from '../install/committable.ts';
import { wiredTwice } from '../install/double-wiring.ts';
import { ownFile } from '../install/files.ts';
import { missingLines } from '../install/ignore-lists.ts';
import type { Script } from '../install/scripts.ts';
import { OTHER_CLIENTS, strictnessProblem } from '../install/settings.ts';
import { recordedFiles } from '../install/shipped.ts';
import { isRunningFrom, readReceipt, type Target, userFlag } from '../install/target.ts';
import { type Finding, note, problem, warning } from './finding.ts';

const UPDATE = 'Run update from the package, the way you ran init';

/** Checks that the install is whole, that a clone gets all of it, and that the project's linters skip it. */
export async function checkFiles(target: Target): Promise<Finding[]> {
  const tarball = pinOf(target.dir)?.replace(/^file:/, '') ?? [];
  const recorded = Object.keys(recordedFiles(target, readReceipt(target))).concat(tarball);
  const files = recorded.filter((path) => isOwn(ownFile(target, path)));
  const findings = missingLines(target).map((missing) => warning(missing.warning));

  // People delete the hooks that they do not want. One that is still wired is named with the settings.
  const expected = ['installed.json', 'package.json', ...files.filter((path) => !path.startsWith('hooks/'))];
  const missing = expected.filter((path) => !existsSync(join(target.dir, path)));
  const isVital = missing.some((path) => /^(lib\/|bin\/|hookline-|installed\.json|package\.json)/.test(path));
  const message = `This copy of Hookline is incomplete: it lacks ${someOf(missing, 5)}. ${UPDATE}.`;
  if (missing.length) findings.push(isVital ? problem(message) : warning(message));
  return target.scope === 'project' ? [...findings, ...(await checkCommittable(target, files))] : findings;
}

async function checkCommittable(target: Target, files: string[]): Promise<Finding[]> {
  const unshared = await whyUnshared(target);
  const isWiringShared = Boolean(trackedPaths(target.configDir, [basename(target.settingsFile)])?.length);
  if (unshared && !isWiringShared) return [note(unshared)];
  const present = pathsToCommit(target, files).filter((path) => existsSync(join(target.configDir, path)));
  const ignored = [...(await ignoredPaths(target.configDir, present)).keys()];
  if (ignored.length === 0) return [(await worktreeAdvice(target)) ?? []].flat().map(note);
  return [problem(unshared ?? `A clone would be incomplete: git ignores ${someOf(ignored, 5)} in .claude. ${UPDATE}.`)];
}

export async function checkSettings(target: Target, scripts: Script[]): Promise<Finding[]> {
  const file = target.settingsFile;
  const entries = readEntries(file);
  const init = commandToRun(`init${userFlag(target)}`, target.dir);
  if (entries.length === 0) return [problem(`No hook is wired in ${file}. Run: ${init}`)];
  const findings = [strictnessProblem(file) ?? []].flat().map(problem);
  if (entries.some((entry) => !existsSync(launcherOf(entry, target.root, file)))) {
    findings.push(problem(`${file} names a launcher that has moved. Run: ${init}`));
  }
  // An older copy would not know how to mend these.
  const mend = isRunningFrom(target) ? init : commandToRun(`update${userFlag(target)}`);
  if (entries.some(({ fields }) => Object.keys(OTHER_CLIENTS).some((key) => !(key in fields)))) {
    findings.push(warning(`The entries in ${file} make Copilot CLI deny every tool call. Run: ${mend}`));
  }
  if (wiredTwice(target)) findings.push(warning(`Hookline is wired twice, also in your local settings. Run: ${mend}`));
  const known = scripts.map(({ name }) => name);
  for (const name of new Set(entries.flatMap(({ names }) => names).filter((each) => !known.includes(each)))) {
    findings.push(problem(`${file} wires "${name}", which is no script.${await didYouMean(name, known)}`));
  }
  return findings;
}

/** Checks that a script gets the events and tools that it wants. */
export function checkWiring(target: Target, { name, wired }: Script): Finding[] {
  const all = readEntries(target.settingsFile);
  if (!wired || all.length === 0) return [];
  const entries = all.filter(({ names }) => names.includes(name));
  const matchers = readReceipt(target)?.matchers;
  const enable = commandToRun(`enable ${name}`, target.dir);
  const findings = entries
    .filter(({ event, matcher }) => matcher === matchers?.[event] && starves(matcher, wired, event))
    .map(({ event }) => problem(`${name} wants tools that the ${event} matcher keeps from it. Run: ${enable}`));
  const unwired = eventsOf(wired).filter((event) => !entries.some((entry) => entry.event === event));
  if (unwired.length === 0) return findings;
  return [...findings, warning(`${name} handles ${unwired.join(', ')} but is not wired to it. To wire it: ${enable}`)];
}
