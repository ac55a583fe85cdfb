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
  refsOf,
  takeSnapshot,
  unstagedBeside,
} from '../../snapshots/index.ts';
import { pathsMoved } from './moves.ts';
import { savePatch } from './patches.ts';
import { type Site, taskAt, update } from './site.ts';

const WATCH_MS = 500;

/** When lint-staged fails it restores its backup, which drops what the user saved while it ran. So this watches for saves. */
export async function keepingSaves<Result>(
  site: Site,
  id: string,
  draft: Draft,
  hooks: Promise<Result>,
): Promise<Result> {
  const { place } = site;
  const ended = hooks.catch(() => {}).then(() => true);
  const snapshots = new Set<string>();
  while (!(await Promise.race([ended, sleep(WATCH_MS, false, { ref: false })])))
    snapshots.add(await takeSnapshot(place));
  return hooks.catch(async (error) => {
    const hidden = new Set((await unstagedBeside(place, draft)).map(({ before }) => before?.id));
    const saves = new Map<string, Change>();
    for (const snapshot of snapshots) {
      for (const change of (await changesBetween(place, draft.snapshot, snapshot)) ?? [])
        if (change.before && change.after && !hidden.has(change.after.id)) saves.set(change.path, change);
    }
    await putBack(site, `${id}.saved`, [...saves.values()]);
    throw error;
  });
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

/** What no longer fits, or is in a file that the user has since stashed or committed, is saved as a patch. */
async function putBack(site: Site, name: string, changes: Change[]): Promise<void> {
  const moved = await pathsMoved(site);
  const { changes: restored, conflicts } = await applyChanges(
    site.place,
    changes.filter(({ path }) => !moved.has(path)),
  );
  const paths = restored.map(({ path }) => path);
  if (paths.length > 0) site.notices.push(`Ralph put back what a commit hook took out of ${someOf(paths, 5)}.`);
  for (const change of changes.filter(({ path }) => conflicts.includes(path) || moved.has(path))) {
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
