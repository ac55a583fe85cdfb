/** `forget ID`. The learning's record says which words to blank, so it goes last, and a rerun can finish the work. */
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { rewriteArchives } from '../../../lib/features/history/index.ts';
import { indexFile, LEARNINGS_FORMAT, learningsFile, sharedRecords } from '../../../lib/features/memory/index.ts';
import { withLock } from '../../../lib/files/lock.ts';
import { ownFilesUnder, ownPath, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { readOwnRecords } from '../../../lib/files/records.ts';
import { type Project, withEachStateDir } from '../../../lib/project.ts';
import { keptRoot, memoRoot } from '../../../lib/session.ts';
import { asText, type Fields, parseFields } from '../../../lib/values.ts';
import { listLogs, pickId } from '../cli/logs.ts';
import { checkoutsOf } from '../history/transcripts.ts';
import { blanking, rewriteFile } from './blank.ts';

/** Gives the lines to print. */
export async function forgetLearning(project: Project, prefix: string): Promise<string[]> {
  // It goes by the files, because a superseded learning is in no index and still has its text.
  const hasId = ({ id }: Fields): boolean => asText(id).startsWith(prefix);
  const own = [...readOwnRecords(learningsFile(project), LEARNINGS_FORMAT)].filter(hasId);
  const shared = sharedRecords(project).filter(({ record }) => hasId(record));
  const withText = [...own, ...shared.map(({ record }) => record)].filter(({ text }) => text);
  const records = withText.length ? withText : own.filter(({ op }) => op === 'forget');
  const id = pickId([...new Set(records.map((record) => asText(record.id)))], prefix, 'learning');

  const blank = blanking(withText.map(({ text }) => asText(text)));
  const checkouts = await checkoutsOf(project);
  const stateFolders = withEachStateDir(project).flatMap((each) => [join(each.stateDir, 'handoffs'), keptRoot(each)]);
  const files = [...stateFolders, ...checkouts.map(memoRoot)]
    .flatMap(ownFilesUnder)
    .filter((path) => !path.endsWith('.lock'));
  for (const file of [...files, ...listLogs(project).map((log) => log.file)]) rewriteFile(file, blank);
  await rewriteArchives(project, blank);

  dropRecords(learningsFile(project), id);
  for (const { file } of shared) removeOwn(file);
  // Any event until now could have indexed it again. The indexes are rebuilt.
  for (const index of checkouts.map(indexFile)) for (const file of [index, `${index}-journal`]) removeOwn(file);
  const advice = shared.length ? ' Commit the deleted file to take it from the team. Git history still has it.' : '';
  return [`Forgot ${id}.${advice}`];
}

function dropRecords(file: string, id: string): void {
  withLock(ownPath(file), () => {
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
    const kept = lines.filter((line) => line && (parseFields(line)?.id ?? (line.includes(id) && id)) !== id);
    // Other wordings that reinforced it must not come back as learnings of their own.
    const variants = lines.map(parseFields).flatMap((record) => (record?.id === id && record.variant) || []);
    const at = new Date().toISOString();
    const marks = [...new Set([id, ...variants])].map((each) =>
      JSON.stringify({ v: LEARNINGS_FORMAT.version, op: 'forget', id: each, at }),
    );
    writeOwn(file, `${[...kept, ...marks].join('\n')}\n`);
  });
}
