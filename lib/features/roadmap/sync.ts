/** Brings a roadmap in step with tasks and commits, and finds where it has drifted from the project. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { commitsSince, git, gitHead } from '../../git.ts';
import type { Project } from '../../project.ts';
import { oneLine } from '../../text.ts';
import { plainText } from '../markdown/index.ts';
import { endedRuns, hasKey, openRuns, readTaskList } from '../ralph/index.ts';
import type { Roadmap } from './document.ts';
import { isFocus, type Tracking } from './file.ts';
import { clearlyNamed, seemsToFinish } from './matching.ts';

const quote = (text: string): string => `"${oneLine(plainText(text), 100)}"`;

/** Sets the progress line, or with `closes` and all done, moves the focus to Completed. */
export function applyProgress(roadmap: Roadmap, done: number, total: number, closes: boolean): string[] {
  const title = roadmap.focus?.title;
  if (!title || total === 0) return [];
  if (done < total || !closes)
    return roadmap.setProgress(done, total) ? [`${quote(title)} is at ${done}/${total}.`] : [];
  roadmap.completeFocus();
  return [`${quote(title)} is completed.`];
}

export function tickNamed(roadmap: Roadmap, subject: string, source: string): string[] {
  const item = clearlyNamed(subject, roadmap.openItems);
  if (item) roadmap.tick(item);
  return item ? [`ticked ${quote(item.text)}, as ${source} names it.`] : [];
}

/** The list that tracks the focus: the one that Ralph ran for it, or one in a `Tasks:` bullet. */
export function taskFileOf(roadmap: Roadmap, { goal }: Tracking): string | undefined {
  const named = /^[-*+] \**tasks?\**:\**\s*(?:\[.*?\]\()?`?([^\s`)]+\.(?:md|json))/im.exec(roadmap.focusText)?.[1];
  return named ?? (isFocus(goal, roadmap) ? goal.file : undefined);
}

/** While a run is open, its own record counts, since a tick in the file may be only a claim. */
export async function syncTaskFile(project: Project, roadmap: Roadmap, tracking: Tracking): Promise<string[]> {
  const file = taskFileOf(roadmap, tracking);
  if (!file) return [];
  const run = openRuns(project).find((each) => each.file === file);
  const claims = endedRuns(project).find((each) => each.file === file)?.claims ?? [];
  const listed = run ? [] : await readTaskList(project.root, file).catch(() => []);
  const states =
    run?.tasks.map(({ status }) => status === 'done') ??
    listed.map((task) => task.ticked && !claims.some((key) => hasKey(task, key)));
  const closes = file !== tracking.goal?.file || Boolean(tracking.goal.approved_at);
  return applyProgress(roadmap, states.filter(Boolean).length, states.length, closes);
}

/** Ticks the items that new commits name. After a change of branch it only notes the new place, and gives nothing. */
export async function syncCommits(
  { root }: Project,
  roadmap: Roadmap,
  tracking: Tracking,
  hasJustCommitted = false,
): Promise<string[] | undefined> {
  const head = await gitHead(root);
  const { branch, commit } = tracking;
  Object.assign(tracking, { branch: head?.branch ?? null, commit: head?.commit ?? null });
  if (!head || head.commit === commit) return branch && branch !== head?.branch && !hasJustCommitted ? undefined : [];
  if (branch !== head.branch && !hasJustCommitted) return branch ? undefined : [];
  const commits =
    branch === head.branch ? await commitsSince(root, commit) : (await commitsSince(root, null))?.slice(0, 1);
  return (commits ?? [])
    .reverse()
    .flatMap((line) => tickNamed(roadmap, line.replace(/^\w+ /, ''), `commit ${line.split(' ')[0]}`));
}

export async function driftOf(root: string, roadmap: Roadmap): Promise<string[]> {
  const texts = [...roadmap.focusText.split('\n'), ...roadmap.openItems.map(({ text }) => text)];
  const missing = texts.flatMap((text) => {
    const paths =
      text.match(
        /(?<=^|[\s`(])\w[\w.-]*(?:\/[\w.-]+)*\/(?:[\w-][\w.-]*\.\w+|(?=`))|(?<=`)[\w-]+\.(?:md|json|toml|ya?ml|py|[jt]s)(?=`)/g,
      ) ?? [];
    return paths.filter((path) => !existsSync(join(root, path))).map((path) => ({ path, text }));
  });
  const log = ['log', '-200', '--format=', '--name-only', '--relative', '--no-renames', '--diff-filter=D', '--'];
  const [deleted = '', commits = []] = await Promise.all([
    missing.length ? git(root, [...log, ...missing.slice(0, 100).map(({ path }) => path)]) : '',
    roadmap.openItems.length ? commitsSince(root, null) : [],
  ]);
  // A path that git never had may be one that the item is to create.
  const gone = missing.filter(
    ({ path, text }) =>
      deleted.includes(path) ||
      (path.includes('/') && !/\b(add|create|new|write|implement|generate|build)\b/i.test(text)),
  );
  const finished = roadmap.openItems.flatMap((item) => {
    const commit = commits.slice(0, 30).find((line) => seemsToFinish(line, item));
    return commit ? `${quote(item.text)} is open, but commit ${oneLine(commit, 100)} seems to have finished it.` : [];
  });
  return [
    ...gone.map(({ path, text }) => `${path} does not exist, but ${quote(text.replace(/^- /, ''))} names it.`),
    ...finished,
  ];
}
