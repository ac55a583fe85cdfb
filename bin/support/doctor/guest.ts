/** Checks that a project's install is whole, that a clone gets all of it, and that the project's linters skip it. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isOwn } from '../../../lib/files/own.cjs';
import { trackedPaths } from '../../../lib/files/tracked.ts';
import { pinOf } from '../../../lib/runtime/installed.cjs';
import { someOf } from '../../../lib/text.ts';
import { errorMessage } from '../../../lib/values.ts';
import { ignoredPaths, pathsToCommit, whyUnshared } from '../install/committable.ts';
import { objectionToInstall, ownFile } from '../install/files.ts';
import { describeMissing, missingLines } from '../install/ignore-lists.ts';
import { recordedFiles } from '../install/shipped.ts';
import { readReceipt, type Target } from '../install/target.ts';
import { type Finding, note, problem, warning } from './finding.ts';

const UPDATE = 'Run update from the package, the way you ran init';

export async function checkGuest(target: Target | undefined): Promise<Finding[]> {
  try {
    if (!target || objectionToInstall(target)) return [];
    const recorded = Object.keys(recordedFiles(target, readReceipt(target)));
    const tarball = pinOf(target.dir)?.replace(/^file:/, '') ?? [];
    const files = recorded.concat(tarball).filter((path) => isOwn(ownFile(target, path)));
    return [
      ...checkComplete(target, files),
      ...(target.scope === 'project' ? await checkCommittable(target, files) : []),
      ...missingLines(target).map((missing) => warning(describeMissing(missing))),
    ];
  } catch (error) {
    return [problem(`The install cannot be checked: ${errorMessage(error)}`)];
  }
}

function checkComplete(target: Target, files: string[]): Finding[] {
  // People delete the hooks that they do not want. One that is still wired is named with the settings.
  const expected = ['installed.json', 'package.json', ...files.filter((path) => !path.startsWith('hooks/'))];
  const missing = expected.filter((path) => !existsSync(join(target.dir, path)));
  if (missing.length === 0) return [];
  const isVital = missing.some((path) => /^(lib\/|bin\/|hookline-|installed\.json|package\.json)/.test(path));
  const message = `This copy of Hookline is incomplete: it lacks ${someOf(missing, 5)}. ${UPDATE}.`;
  return [isVital ? problem(message) : warning(message)];
}

async function checkCommittable(target: Target, files: string[]): Promise<Finding[]> {
  const unshared = await whyUnshared(target);
  const isWiringShared = Boolean(trackedPaths(target.configDir, ['settings.json'])?.length);
  if (unshared && !isWiringShared) return [note(unshared)];
  const present = pathsToCommit(files).filter((path) => existsSync(join(target.configDir, path)));
  const ignored = [...(await ignoredPaths(target.configDir, present)).keys()];
  if (ignored.length === 0) return [];
  return [problem(unshared ?? `A clone would be incomplete: git ignores ${someOf(ignored, 5)} in .claude. ${UPDATE}.`)];
}
