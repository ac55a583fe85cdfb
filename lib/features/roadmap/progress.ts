/** Brings the focus's progress in step with its tasks. */
import type { Project } from '../../project.ts';
import { endedRuns, openRuns, readList } from '../ralph/index.ts';
import { quote } from './commits.ts';
import type { Roadmap } from './document.ts';
import { isFocus, type Tracking } from './file.ts';

/** Sets the progress line, or with `closes` and all done, moves the focus to Completed. */
export function applyProgress(roadmap: Roadmap, done: number, total: number, closes: boolean): string[] {
  const title = roadmap.focus?.title;
  if (!title || total === 0) return [];
  if (done < total || !closes)
    return roadmap.setProgress(done, total) ? [`${quote(title)} is at ${done}/${total}.`] : [];
  roadmap.retireFocus(true);
  return [`${quote(title)} is completed.`];
}

/** The list that tracks the focus: the one that Ralph ran for it, or one in a `Tasks:` bullet. */
export function taskFileOf(roadmap: Roadmap, { goal }: Tracking): string | undefined {
  const bullet = /^[-*+] \**tasks?\**:\**\s*(?:\[.*?\]\()?`?([^\s`)]+\.(?:md|json))/im;
  return bullet.exec(roadmap.focusLines.join('\n'))?.[1] ?? (isFocus(goal, roadmap) ? goal?.file : undefined);
}

/** While a run is open, its own record counts, since a tick in the file may be only a claim. */
export async function syncTaskFile(project: Project, roadmap: Roadmap, tracking: Tracking): Promise<string[]> {
  const file = taskFileOf(roadmap, tracking);
  if (!file) return [];
  const run = openRuns(project).find((each) => each.file === file);
  const claims = endedRuns(project).find((each) => each.file === file)?.claims ?? [];
  const list = run ? undefined : await readList(project.root, file).catch(() => undefined);
  const claimed = claims.map((key) => list?.find(key));
  const listed = list?.tasks.map((task) => task.state === 'done' && !claimed.includes(task));
  const states = run?.tasks.map(({ status }) => status === 'done') ?? listed ?? [];
  const closes = file !== tracking.goal?.file || Boolean(tracking.goal.approved_at);
  return applyProgress(roadmap, states.filter(Boolean).length, states.length, closes);
}
