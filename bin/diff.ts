import { Command } from 'commander';
import { print } from './support/cli/print.ts';
import { filesIn, requireOwnInstall } from './support/install/files.ts';
import { hashOnDisk, recordedFiles } from './support/install/shipped.ts';
import { usersText } from './support/install/survey.ts';
import { findRoot, readReceipt, requireInstall, type Target } from './support/install/target.ts';
import { unifiedDiff } from './support/update/git-text.ts';
import { knownTexts } from './support/update/originals.ts';
import { pathNamed } from './support/update/take.ts';

/** Two versions of a file. A text that is not on record is missing. */
interface Pair {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

export default new Command('diff')
  .description('show your changes against the files as they were shipped')
  .argument('[name]', 'a hook, or the path of a file in the install')
  .option('--missed', 'show our changes that update could not merge into your files')
  .action((name: string | undefined, { missed }: { missed?: boolean }) => {
    const target = requireInstall(findRoot());
    requireOwnInstall(target);
    const recorded = recordedFiles(target, readReceipt(target));
    const path = name && pathNamed(target, name, [...Object.keys(recorded), ...filesIn(target.dir)]);
    if (name && !path) throw new Error(`The install has no hook or file named "${name}".`);
    if (path && !recorded[path]) return print(`${path} is your own: Hookline ships no such file.`);

    const paths = path ? [path] : Object.keys(recorded).sort();
    const pairs = missed ? ourChanges(target, recorded, paths) : usersChanges(target, recorded, paths);
    for (const pair of pairs) printDiff(pair, missed ? 'latest' : 'yours');
    if (pairs.length) return;
    print(missed ? `${path ?? 'The install'} lacks none of our changes.` : `${path ?? 'Every file'} is as shipped.`);
  });

function usersChanges(target: Target, recorded: Record<string, string>, paths: string[]): Pair[] {
  const texts = knownTexts(target);
  return paths
    .filter((path) => hashOnDisk(target, path) !== recorded[path])
    .map((path) => ({ path, before: texts.get(recorded[path] ?? ''), after: usersText(target, path) }));
}

function ourChanges(target: Target, recorded: Record<string, string>, paths: string[]): Pair[] {
  const texts = knownTexts(target);
  const behind = readReceipt(target)?.behind ?? {};
  return paths.flatMap((path) => {
    const latest = behind[path]?.latest;
    // Without the text that the user started from, their file is the nearest thing to compare with.
    const base = recorded[path] === latest ? undefined : texts.get(recorded[path] ?? '');
    return latest ? { path, before: base ?? usersText(target, path), after: texts.get(latest) } : [];
  });
}

function printDiff({ path, before, after }: Pair, label: 'yours' | 'latest'): void {
  if (after === undefined && label === 'yours') {
    print(`${path} was deleted, or is a link.`);
  } else if (before === undefined || after === undefined) {
    print(`${path} differs, but the shipped text is not on record.`);
  } else {
    const lines = unifiedDiff(before, after).replace(/\n$/, '').split('\n');
    print(`--- shipped/${path}`, `+++ ${label}/${path}`, ...lines);
  }
}
