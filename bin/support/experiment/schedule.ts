/** The order of an experiment's runs. */
import type { LanePlan } from './manifest.ts';
import type { Task } from './tasks.ts';

export interface Trial {
  lane: LanePlan;
  task: Task;
  repeat: number;
}

/**
 * All lanes run a task before the next task begins, and all tasks run before any is repeated, so an experiment that
 * stops early is still even. The lanes take turns at each place, so that none always meets a warm cache or a busy hour.
 */
export function scheduleOf(lanes: LanePlan[], tasks: Task[], repeats: number): Trial[] {
  const trials: Trial[] = [];
  for (let repeat = 1; repeat <= repeats; repeat++) {
    for (const [index, task] of tasks.entries()) {
      const first = (index + repeat - 1) % lanes.length;
      for (const lane of [...lanes.slice(first), ...lanes.slice(0, first)]) trials.push({ lane, task, repeat });
    }
  }
  return trials;
}
