/** Commit hooks run in the user's checkout. This puts back what one that failed or was killed took out of their files. */
import { someOf } from '../../../text.ts';
import { applyChanges, backupsOf, type Change, isPublished, unstagedBeside } from '../../snapshots/index.ts';
import { pathsMoved } from './moves.ts';
import { savePatch } from './patches.ts';
import { type Site, taskAt, update } from './site.ts';

/** Finishes or undoes a commit that was interrupted, or whose hook failed. */
export async function recoverCommit(site: Site): Promise<void> {
  const { place } = site;
  const { committing: draft, own_stash = [] } = site.run;
  if (!draft) return;
  if (draft.commit && (await isPublished(place, draft.commit))) return notePublished(site, draft.task, draft.commit);

  // With a commit, the hooks ended well and put back what they hid.
  if (!draft.commit) {
    for (const entry of await backupsOf(place, draft, site.run.refs?.stash)) {
      own_stash.push(entry);
      site.notices.push(`Ralph: a commit hook left its backup in the stash, as ${entry.slice(0, 7)}.`);
    }
    site.run.own_stash = own_stash;
    await putBack(site, `${draft.task}.unstaged`, await unstagedBeside(place, draft));
  }
  update(site, (run) => Object.assign(run, { committing: undefined, own_stash }));
}

/** A change is saved as a patch instead if it no longer fits, or its file is doubtful or has been stashed or committed. */
export async function putBack(site: Site, name: string, changes: Change[], doubtful: Change[] = []): Promise<void> {
  if (changes.length === 0) return;
  const left = new Set([...doubtful.map(({ path }) => path), ...(await pathsMoved(site))]);
  const safe = changes.filter(({ path }) => !left.has(path));
  const { changes: restored, conflicts } = await applyChanges(site.place, safe);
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
