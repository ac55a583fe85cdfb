/** The Ralph runs that `status` shows, and how far each has come. */
import { hasLiveOwner, lastEndedRun, openRuns, type Task } from '../../../lib/features/ralph/index.ts';
import type { Project } from '../../../lib/project.ts';

const NEEDING_THE_USER = ['held', 'waiting', 'blocked'] as const;

export interface RunStatus extends Record<(typeof NEEDING_THE_USER)[number] | 'done' | 'total', number> {
  file: string;
  state: 'active' | 'paused' | 'interrupted' | 'ended';
  updated_at: string;
}

/** The open runs of `checkouts`, or else the project's last one. */
export function runStatuses(project: Project, checkouts = [project]): Promise<RunStatus[]> {
  const open = checkouts.flatMap(openRuns);
  const runs = open.length ? open : [lastEndedRun(project) ?? []].flat();
  return Promise.all(
    runs.map(async (run) => {
      const { file, tasks } = run;
      const updated_at = (run.ending && run.ended_at) || run.updated_at;
      const count = (status: Task['status']): number => tasks.filter((task) => task.status === status).length;
      const state = run.status !== 'active' || (await hasLiveOwner(run)) ? run.status : 'interrupted';
      const undecided = { held: count('held'), waiting: count('waiting'), blocked: count('blocked') };
      return { file, state, updated_at, done: count('done'), total: tasks.length, ...undecided };
    }),
  );
}

/** Such as `1 held` and `2 blocked`. */
export const undecidedCounts = (run: RunStatus): string[] =>
  NEEDING_THE_USER.flatMap((status) => (run[status] ? `${run[status]} ${status}` : []));
