import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command } from 'commander';
import { removeSessionFiles } from '../lib/features/cleanup/index.ts';
import { handoffIds } from '../lib/features/handoff/index.ts';
import {
  archivedIds,
  blankInArchive,
  catchUp,
  forgottenIds,
  markForgotten,
  pendingSessions,
  removeArchives,
} from '../lib/features/history/index.ts';
import { indexFile, learningsFile, sharedRecords } from '../lib/features/memory/index.ts';
import { withLock } from '../lib/files/lock.ts';
import { listOwn, ownPath, removeOwn, writeOwn } from '../lib/files/own.cjs';
import { readOwnRecords } from '../lib/files/records.ts';
import { FORMAT } from '../lib/files/state.ts';
import { commandLine, openProject, type Project } from '../lib/project.ts';
import { keptRoot, memoRoot } from '../lib/session.ts';
import { oneLine } from '../lib/text.ts';
import { asText, parseFields } from '../lib/values.ts';
import { listLogs, pickId } from './support/cli/logs.ts';
import { print } from './support/cli/print.ts';
import { checkoutsOf } from './support/history/transcripts.ts';
import { findRoot } from './support/install/target.ts';

export default new Command('forget')
  .description('remove a learning or a session from disk, and keep it from coming back')
  .argument('[id]', "the start of a learning's id")
  .option('--session <id>', "the start of a session's id")
  .action(async (learning: string | undefined, { session }: { session?: string }) => {
    const project = openProject(findRoot());
    if (session && learning === undefined) await forgetSession(project, session);
    else if (learning !== undefined && session === undefined) await forgetLearning(project, learning);
    else throw new Error("Give either a learning's id, or --session and a session's.");
  });

async function forgetSession(project: Project, prefix: string): Promise<void> {
  const checkouts = await checkoutsOf(project);
  const logs = listLogs(project);
  const pending = await pendingSessions(project);
  const known = new Set([
    ...archivedIds(project),
    ...forgottenIds(project),
    ...checkouts.flatMap(handoffIds),
    ...[...logs, ...pending.map(({ session }) => session)].map(({ id }) => id),
  ]);
  const id = pickId([...known], prefix, 'session');

  // What is not archived yet needs its keys too, or a fork of the session would bring it back.
  const unfinished = pending.find(({ session }) => session.id === id);
  if (unfinished) catchUp(unfinished);
  const lanes = logs.filter((log) => log.id === id && log.project.lane).map((log) => log.project);
  for (const home of [project, ...lanes]) {
    markForgotten(home, id);
    await removeArchives(home, [id]);
  }
  for (const checkout of [...checkouts, ...lanes]) removeSessionFiles(checkout, id);

  print(`Forgot session ${id}. It will not be archived again. Claude Code's own transcript is not changed.`);
  const learned = [...readOwnRecords(learningsFile(project))].filter(({ session, text }) => session === id && text);
  if (learned.length === 0) return;
  print(
    `What was learned from it stays. To drop one: ${commandLine(process.cwd(), 'forget ID')}`,
    ...learned.map((record) => `${asText(record.id)}  ${oneLine(asText(record.text), 200)}`),
  );
}

async function forgetLearning(project: Project, prefix: string): Promise<void> {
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

  const blank = blanking(records.map(({ text }) => asText(text)));
  for (const checkout of await checkoutsOf(project)) scrub(checkout, blank);
  await blankInArchive(project, blank);
  print(
    `Forgot ${id}.${shared.length ? ' Commit the deleted file to take it from the team. Git history still has it.' : ''}`,
  );
}

/** Gives a function that takes `texts` out of JSON. */
function blanking(texts: string[]): (json: string) => string {
  // A text as short as "name" could match a key, and break the JSON.
  const needles = texts
    .filter((text) => /\s/.test(text) || text.length > 25)
    .map((text) => JSON.stringify(text).slice(1, -1));
  return (json) => needles.reduce((text, needle) => text.replaceAll(needle, '[forgotten]'), json);
}

/** The user's words may also be in a handoff, a digest of the transcript or the log. The index is simply rebuilt. */
function scrub(project: Project, blank: (json: string) => string): void {
  for (const file of [indexFile(project), `${indexFile(project)}-journal`]) removeOwn(file);
  const files = [join(project.stateDir, 'handoffs'), keptRoot(project), memoRoot(project)].flatMap(pathsUnder);
  for (const file of [...files.filter((path) => /\.jsonl?$/.test(path)), ...listLogs(project).map((log) => log.file)]) {
    withLock(file, () => {
      const before = existsSync(file) ? readFileSync(file, 'utf8') : '';
      const after = blank(before);
      if (after !== before) writeOwn(file, after);
    });
  }
}

function pathsUnder(folder: string): string[] {
  return listOwn(folder).flatMap((name) => [join(folder, name), ...pathsUnder(join(folder, name))]);
}
