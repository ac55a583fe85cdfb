/** `forget --session`. The session is marked first and the mark stays, so a rerun can finish the work. */

import { removeSessionFiles } from '../../../lib/features/cleanup/index.ts';
import { handoffFile, handoffIds, readHandoff, saveHandoff } from '../../../lib/features/handoff/index.ts';
import {
  archivedIds,
  catchUp,
  type Entry,
  forgottenIds,
  markForgotten,
  pendingSessions,
  readArchive,
  removeArchives,
  rewriteArchives,
} from '../../../lib/features/history/index.ts';
import { LEARNINGS_FORMAT, learningsFile } from '../../../lib/features/memory/index.ts';
import { forgetRuns } from '../../../lib/features/ralph/index.ts';
import { allRecords, sessionOf } from '../../../lib/features/registry/index.ts';
import { forgetGoals } from '../../../lib/features/roadmap/index.ts';
import { forgottenUntil, forkTime } from '../../../lib/features/transcript/index.ts';
import { removeOwn } from '../../../lib/files/own.cjs';
import { readOwnRecords } from '../../../lib/files/records.ts';
import { commandLine, type Project, withEachStateDir } from '../../../lib/project.ts';
import { logFile, memoDir, openSession, type Session } from '../../../lib/session.ts';
import { oneLine } from '../../../lib/text.ts';
import { asText, parseFields } from '../../../lib/values.ts';
import { listLogs, pickId } from '../cli/logs.ts';
import { checkoutsOf } from '../history/transcripts.ts';
import { blanking, rewriteFile } from './blank.ts';

/** Gives the lines to print. */
export async function forgetSession(project: Project, prefix: string): Promise<string[]> {
  const stores = withEachStateDir(project);
  const pending = await pendingSessions(project);
  const known = new Set([
    ...archivedIds(project),
    ...forgottenIds(project),
    ...stores.flatMap(handoffIds),
    ...[...listLogs(project), ...pending.map(({ session }) => session)].map(({ id }) => id),
  ]);
  const id = pickId([...known], prefix, 'session');
  const inLane = allRecords(project).filter((record) => record.id === id && record.lane);
  const lanes = inLane.map((record) => sessionOf(project, record).project);
  const checkouts = [...stores, ...(await checkoutsOf(project)), ...lanes];

  // Forks are recognised by their archived entries.
  for (const unfinished of pending) catchUp(unfinished);
  const forkedAt = checkouts.map((each) => forkTime(openSession(each, id)).read().at).find(Boolean);
  const forks: string[] = [];
  for (const home of [project, ...lanes]) {
    const keys = new Set(markForgotten(home, id, forkedAt));
    await removeArchives(home, [id]);
    forks.push(...(await eraseFromForks(home, checkouts, keys)));
  }
  for (const store of stores) forgetGoals(store, id);
  const keptOfRuns = stores.flatMap((store) => forgetRuns(store, id));
  removeSessionFiles(checkouts, id);

  return [
    `Forgot session ${id}. It will not be archived again.`,
    ...forks.map((fork) => `Session ${fork} had a copy of its conversation, which is erased too.`),
    "The client's transcripts, your commits and your files, such as ROADMAP.md and task lists, are not changed.",
    ...keptOfRuns,
    ...keptLearnings(project, id),
  ];
}

/** A fork's archive shows that it is one, so the copied entries go last. Gives the forks' ids. */
async function eraseFromForks(project: Project, checkouts: Project[], keys: Set<string>): Promise<string[]> {
  const forks: string[] = [];
  for (const id of archivedIds(project)) {
    const copied = readArchive(project, id).filter(({ key }) => keys.has(key));
    const [first] = copied;
    if (!first) continue;
    const record = allRecords(project).find((each) => each.id === id);
    // A session that was running at the time is the parent.
    if (record && record.started_at <= first.at) continue;
    await eraseFromState(record ? sessionOf(project, record) : openSession(project, id), checkouts, copied);
    forks.push(id);
  }
  const withoutCopies = (jsonl: string): string =>
    jsonl.replace(/[^\n]+\n?/g, (line) => (keys.has(asText(parseFields(line)?.key)) ? '' : line));
  await rewriteArchives(project, withoutCopies, forks);
  return forks;
}

/** The fork's digests and handoff are made again from the rest of its transcript. */
async function eraseFromState(session: Session, checkouts: Project[], copied: Entry[]): Promise<void> {
  const { id } = session;
  const at =
    copied
      .map((entry) => entry.at)
      .sort()
      .at(-1) ?? '';
  forgottenUntil(session).update((before) => (at > before.at ? { at } : undefined));

  const handoff = readHandoff(session.project, id);
  for (const checkout of checkouts) for (const pathOf of [memoDir, handoffFile]) removeOwn(pathOf(checkout, id));
  if (handoff) {
    const { trigger, active_at, client_pid, branch, commit, dismissed } = handoff;
    await saveHandoff(session, trigger, { active_at, client_pid, branch, commit, dismissed });
  }
  // An outcome quotes the last check, which may be the parent's.
  const blank = blanking(copied.filter(({ kind }) => kind === 'command').map(({ text }) => text));
  rewriteFile(logFile(session.project, id), (log) => log.replace(/^\{"type":"session_outcome".*/gm, blank));
}

function keptLearnings(project: Project, id: string): string[] {
  const learned = [...readOwnRecords(learningsFile(project), LEARNINGS_FORMAT)].filter(
    ({ session, text }) => session === id && text,
  );
  if (learned.length === 0) return [];
  return [
    `What was learned from it stays. To drop one: ${commandLine(process.cwd(), 'forget ID')}`,
    ...learned.map((record) => `${asText(record.id)}  ${oneLine(asText(record.text), 200)}`),
  ];
}
