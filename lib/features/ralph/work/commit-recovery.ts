/** Commit hooks run in the user's checkout. This puts back what one that failed or was killed took out of their files. */
import { setTimeout as sleep } from 'node:timers/promises';
import { someOf } from '../../../text.ts';
import {
  applyChanges,
  type Change,
  changesBetween,
  type Draft,
  isMadeFrom,
  isPublished,
  type Place,
  refsOf,
  takeSnapshot,
  uncommittedIn,
  unstagedBeside,
} from '../../snapshots/index.ts';
import type { Run } from '../run.ts';
import { pathsMoved } from './moves.ts';
import { savePatch } from './patches.ts';
import { type Site, taskAt, update } from './site.ts';

type Committing = NonNullable<Run['committing']>;

const WATCH_MS = 300;

/** When lint-staged fails it restores its backup, which drops what the user saved while it ran. So this watches for saves. */
export async function keepingSaves<Result>(site: Site, inCommit: Change[], hooks: Promise<Result>): Promise<Result> {
  const ended = hooks.catch(() => {}).then(() => true);
  const snapshots: string[] = [];
  while (!(await Promise.race([ended, sleep(WATCH_MS, false, { ref: false })])))
    snapshots.push(await takeSnapshot(site.place));
  return hooks.catch(async (error) => {
    const draft = site.run.committing as Committing;
    // In a file of the commit, a formatter's change cannot be told from the user's.
    const doubtful = inCommit.map(({ path }) => path);
    await putBack(site, `${draft.task}.saved`, await savesIn(site.place, draft, snapshots), doubtful);
    throw error;
  });
}

/** Each file's last version that lasted for two snapshots. Hooks check out the draft and HEAD, and those are no saves. */
async function savesIn(place: Place, draft: Draft, snapshots: string[]): Promise<Change[]> {
  const known = [...(await unstagedBeside(place, draft)), ...(await uncommittedIn(place, draft.snapshot))];
  const checkedOut = new Set(known.map(({ before }) => before?.id));
  const saves = new Map<string, Change>();
  const seen = new Set<string>();
  for (const snapshot of snapshots) {
    for (const change of (await changesBetween(place, draft.snapshot, snapshot)) ?? []) {
      if (!change.before || !change.after || checkedOut.has(change.after.id)) continue;
      if (seen.has(change.after.id)) saves.set(change.path, change);
      seen.add(change.after.id);
    }
  }
  return [...saves.values()];
}

/** Finishes or undoes a commit that was interrupted, or whose hook failed. */
export async function recoverCommit(site: Site): Promise<void> {
  const { place } = site;
  const { committing: draft, own_stash = [] } = site.run;
  if (!draft) return;
  if (draft.commit && (await isPublished(place, draft.commit))) return notePublished(site, draft.task, draft.commit);

  // With a commit, the hooks ended well and put back what they hid.
  if (!draft.commit) {
    const entries = (await refsOf(place))?.stash.filter((entry) => !site.run.refs?.stash.includes(entry)) ?? [];
    for (const entry of entries) {
      if (!(await isMadeFrom(place, entry, draft))) continue;
      own_stash.push(entry);
      site.notices.push(`Ralph: a commit hook left its backup in the stash, as ${entry.slice(0, 7)}.`);
    }
    site.run.own_stash = own_stash;
    await putBack(site, `${draft.task}.unstaged`, await unstagedBeside(place, draft));
  }
  update(site, (run) => Object.assign(run, { committing: undefined, own_stash }));
}

/** A change is saved as a patch instead if it no longer fits, or its file is doubtful or has been stashed or committed. */
async function putBack(site: Site, name: string, changes: Change[], doubtful: string[] = []): Promise<void> {
  const left = new Set([...doubtful, ...(await pathsMoved(site))]);
  const { changes: restored, conflicts } = await applyChanges(
    site.place,
    changes.filter(({ path }) => !left.has(path)),
  );
  const paths = restored.map(({ path }) => path);
  if (paths.length > 0) site.notices.push(`Ralph put back what a commit hook took out of ${someOf(paths, 5)}.`);
  for (const change of changes.filter(({ path }) => conflicts.includes(path) || left.has(path))) {
    const patch = await savePatch(site, `${name}.${change.path}`, [change]);
    site.notices.push(`Ralph: a commit hook may have undone a change to ${change.path}. It is saved in ${patch}.`);
  }
}

export function notePublished(site: Site, id: string, commit: string): void {
  update(site, (run) => {
    taskAt(run, id).commit = commit.slice(0, 7);
    Object.assign(run.refs ?? {}, { commit });
    run.committing = undefined;
  });
}
