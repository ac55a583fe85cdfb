import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { indexFile, learningsFile, sharedRecords } from '../lib/features/memory/index.ts';
import { withLock } from '../lib/files/lock.ts';
import { listOwn, ownPath, removeOwn, writeOwn } from '../lib/files/own.cjs';
import { readOwnRecords } from '../lib/files/records.ts';
import { FORMAT } from '../lib/files/state.ts';
import { git } from '../lib/git.ts';
import { openProject, type Project } from '../lib/project.ts';
import { keptRoot, memoRoot } from '../lib/session.ts';
import { asText, parseFields } from '../lib/values.ts';
import { listLogs } from './support/cli/logs.ts';
import { print } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('forget')
  .description("remove a learning's text from disk, and keep it from being learned again")
  .argument('<id>', 'the start of its id')
  .action(async (prefix: string) => {
    const project = openProject(findRoot());
    const file = learningsFile(project);
    // It goes by the files, because a superseded learning is in no index and still has its text.
    const isIt = ({ id, text }: Record<string, unknown>): boolean =>
      Boolean(prefix && text) && asText(id).startsWith(prefix);
    const shared = sharedRecords(project).filter(({ record }) => isIt(record));
    const records = [...[...readOwnRecords(file)].filter(isIt), ...shared.map(({ record }) => record)];
    const [id, another] = new Set(records.map((record) => asText(record.id)));
    if (!id) throw new Error(`No learning has an id that starts with "${prefix}".`);
    if (another) throw new Error(`"${prefix}" matches more than one learning.`);

    withLock(ownPath(file), () => {
      const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
      const kept = lines.filter((line) => line && (parseFields(line)?.id ?? (line.includes(id) && id)) !== id);
      // Other wordings that reinforced it must not come back as learnings of their own.
      const variants = lines.map(parseFields).flatMap((record) => (record?.id === id && record.variant) || []);
      const at = new Date().toISOString();
      const marks = [...new Set([id, ...variants])].map((each) =>
        JSON.stringify({ v: FORMAT, op: 'forget', id: each, at }),
      );
      writeOwn(file, `${[...kept, ...marks].join('\n')}\n`);
    });
    for (const each of shared) removeOwn(each.file);
    const worktrees =
      (await git(project.root, ['worktree', 'list', '--porcelain']))?.match(/(?<=^worktree ).*/gm) ?? [];
    const checkouts = [
      project,
      ...worktrees.map((root) => openProject(root)).filter(({ main }) => main === project.main),
    ];
    for (const checkout of checkouts)
      scrub(
        checkout,
        records.map(({ text }) => asText(text)),
      );
    print(
      `Forgot ${id}.${shared.length ? ' Commit the deleted file to take it from the team. Git history still has it.' : ''}`,
    );
  });

/** The user's words may also be in a handoff, a digest of the transcript or the log. The index is simply rebuilt. */
function scrub(project: Project, texts: string[]): void {
  for (const file of [indexFile(project), `${indexFile(project)}-journal`]) removeOwn(file);
  const files = [join(project.stateDir, 'handoffs'), keptRoot(project), memoRoot(project)].flatMap(pathsUnder);
  // A text as short as "name" could match a key, and break the JSON.
  const needles = texts
    .filter((text) => /\s/.test(text) || text.length > 25)
    .map((text) => JSON.stringify(text).slice(1, -1));
  for (const file of [...files.filter((path) => /\.jsonl?$/.test(path)), ...listLogs(project).map((log) => log.file)]) {
    withLock(file, () => {
      const before = existsSync(file) ? readFileSync(file, 'utf8') : '';
      const after = needles.reduce((text, needle) => text.replaceAll(needle, '[forgotten]'), before);
      if (after !== before) writeOwn(file, after);
    });
  }
}

function pathsUnder(folder: string): string[] {
  return listOwn(folder).flatMap((name) => [join(folder, name), ...pathsUnder(join(folder, name))]);
}
