import { Command } from 'commander';
import { print } from './support/cli/print.ts';
import { filesIn, requireOwnInstall, usersText } from './support/install/files.ts';
import { scriptsOf } from './support/install/selection.ts';
import { hashOnDisk, recordedFiles, shippedFiles } from './support/install/shipped.ts';
import { readReceipt, requireInstall, type Target } from './support/install/target.ts';
import { unifiedDiff } from './support/update/git-text.ts';
import { originalTexts } from './support/update/originals.ts';
import { backedUpEdits, pathNamed } from './support/update/take.ts';

export default new Command('diff')
  .description('show your changes against the files as they were shipped')
  .argument('[name]', 'a hook, or the path of a file in the install')
  .option('--missed', 'show your edits that update backed up and left out')
  .action(async (name: string | undefined, { missed }: { missed?: boolean }) => {
    const target = requireInstall();
    requireOwnInstall(target);
    const recorded = recordedFiles(target, readReceipt(target));
    const backedUp = missed ? backedUpEdits(target) : undefined;
    const known = [...Object.keys(recorded), ...filesIn(target.dir), ...(backedUp?.keys() ?? [])];
    const path = name && pathNamed(target, name, known);

    if (backedUp) {
      const diffs = [...backedUp].flatMap(([each, diff]) => (!path || each === path ? withHeading(each, diff) : []));
      return print(...(diffs.length ? diffs : [`No edit of ${path ?? 'yours'} was left out.`]));
    }
    if (path && !recorded[path]) return print(`${path} is your own: Hookline ships no such file.`);
    const diffs = await editsOf(target, recorded, path ? [path] : Object.keys(recorded).sort());
    print(...(diffs.length ? diffs : [`${path ?? 'Every file'} is as shipped.`]));
  });

async function editsOf(target: Target, recorded: Record<string, string>, paths: string[]): Promise<string[]> {
  const originals = originalTexts(target, shippedFiles(target, await scriptsOf(target, readReceipt(target) ?? {})));
  return paths
    .filter((path) => hashOnDisk(target, path) !== recorded[path])
    .flatMap((path) => {
      const [before, after] = [originals.get(recorded[path] ?? ''), usersText(target, path)];
      if (after === undefined) return `${path} was deleted, or is a link.`;
      if (before === undefined) return `${path} differs, but the shipped text is not on record.`;
      return withHeading(path, unifiedDiff(before, after));
    });
}

const withHeading = (path: string, diff: string): string[] => [
  `--- shipped/${path}`,
  `+++ yours/${path}`,
  ...diff.replace(/\n$/, '').split('\n'),
];
