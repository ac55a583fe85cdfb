/** Finds the roadmap, and opens it for one session at a time. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { findCheckout } from '../../files/folders.cjs';
import type { Format } from '../../files/format.ts';
import { inTurn, WAIT_MS } from '../../files/lock.ts';
import { readState, updateState } from '../../files/state.ts';
import { editText, readText } from '../../files/text-file.ts';
import { now } from '../../processes.ts';
import type { Project } from '../../project.ts';
import { isCopyOf, redactDeep } from '../../redact.ts';
import { markdownParser } from '../markdown/index.ts';
import { findRoadmap } from '../plans/index.ts';
import { Roadmap } from './document.ts';

/** What we know of the current focus that the roadmap does not say. */
export interface Goal {
  title: string;
  session: string;
  /** When its plan was approved. Hookline 0.1 also stored the user's own focus, with none. */
  approved_at?: string;
  steps: string[];
  tasks: { key: string; subject: string; done: boolean }[];
  /** The task list that tracks it, from the project's root. */
  file?: string;
}

export interface Tracking {
  goal: Goal | null;
  parked: Goal[];
  /** Where the commits have been read up to. */
  branch: string | null;
  commit: string | null;
}

export const TRACKING_FORMAT: Format = {
  name: 'roadmap state',
  version: 1,
  schema() {
    const goal = z.object({ title: z.string(), steps: z.array(z.string()), tasks: z.array(z.object({})) });
    return z.object({ goal: z.nullish(goal), parked: z.optional(z.array(goal)) });
  },
};

const trackingFile = (project: Project): string => join(project.stateDir, 'roadmap.json');

/** A stored goal is redacted, and a focus that the user wrote is not. */
export const isFocus = (goal: Goal | null, { focus }: Roadmap): boolean =>
  Boolean(goal && focus && isCopyOf(goal.title, focus.title));

export const readTracking = (project: Project): Tracking => ({
  goal: null,
  parked: [],
  branch: null,
  commit: null,
  ...readState<Tracking>(trackingFile(project), TRACKING_FORMAT),
});

/** Drops the goals that a session set, and the tasks that it added to other goals. */
export function forgetGoals(project: Project, session: string): void {
  if (!existsSync(trackingFile(project))) return;
  const without = (goals: Goal[]): Goal[] =>
    goals
      .filter((goal) => goal.session !== session)
      .map((goal) => ({ ...goal, tasks: goal.tasks.filter(({ key }) => !key.startsWith(`${session} `)) }));
  updateState<Partial<Tracking>>(trackingFile(project), TRACKING_FORMAT, ({ goal, parked = [] } = {}) => ({
    goal: without(goal ? [goal] : [])[0] ?? null,
    parked: without(parked),
  }));
}

export async function readRoadmap(root: string, path: string): Promise<Roadmap> {
  return new Roadmap(readText(join(root, path)) ?? '', await markdownParser());
}

export function isMidMerge(root: string): boolean {
  const gitDir = findCheckout(root)?.gitDir;
  return ['rebase-merge', 'rebase-apply', 'MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'].some(
    (name) => gitDir && existsSync(join(gitDir, name)),
  );
}

/** Changes both in place, and gives a line for each change. */
export type Edit = (roadmap: Roadmap, tracking: Tracking) => string[] | Promise<string[] | undefined>;

/**
 * The file is written only with the user's consent, never against a rule, and never in a rebase or merge.
 * If the user saves it meanwhile, the edit starts again.
 */
export async function editRoadmap(project: Project, edit: Edit, waitMs = WAIT_MS): Promise<string[]> {
  const path = findRoadmap(project.root);
  // Reading it before the lock loads the parser while no other session waits.
  if (!path || !(await readRoadmap(project.root, path)).isManaged) return [];
  const { denyingRule } = await import('../permissions/index.ts');
  if (await denyingRule(project, 'Edit', path)) return [];
  const deadline = now() + waitMs;
  const attempt = async (): Promise<string[]> => {
    const roadmap = await readRoadmap(project.root, path);
    const tracking = readTracking(project);
    const text = roadmap.text;
    const tracked = JSON.stringify(tracking);
    if (!roadmap.isManaged || isMidMerge(project.root) || /^<{7} /m.test(text)) return [];
    // Another branch may have another focus, so the goals that are not the focus now are kept for their return.
    const goals = [tracking.goal ?? [], tracking.parked].flat();
    tracking.goal = goals.find((goal) => isFocus(goal, roadmap)) ?? null;
    tracking.parked = goals.filter((goal) => !isFocus(goal, roadmap)).slice(0, 10);

    const changes = (await edit(roadmap, tracking)) ?? [];
    const keepingAppended = (latest: string): string =>
      latest.startsWith(text) ? roadmap.text + latest.slice(text.length) : latest;
    const isSaved = roadmap.text === text || editText(join(project.root, path), keepingAppended);
    if (!isSaved && now() > deadline) throw new Error(`${path} was not changed: another program keeps rewriting it`);
    if (!isSaved) return attempt();
    if (JSON.stringify(tracking) !== tracked)
      updateState(trackingFile(project), TRACKING_FORMAT, () => redactDeep(tracking));
    return changes.map((change) => `${path}: ${change}`);
  };
  return inTurn(join(project.stateDir, 'roadmap'), attempt, waitMs);
}
