/** Finds the roadmap, and opens it for one session at a time. */

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { findCheckout } from '../../files/folders.cjs';
import type { Format } from '../../files/format.ts';
import { inTurn, LockTimeout, WAIT_MS } from '../../files/lock.ts';
import { readState, updateState } from '../../files/state.ts';
import { editText, readText } from '../../files/text-file.ts';
import { now } from '../../processes.ts';
import type { Project } from '../../project.ts';
import { isCopyOf, redactDeep } from '../../redact.ts';
import type { Fields } from '../../values.ts';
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

/** What happened in a session, as far as it bears on the roadmap. */
export type Update = { session: string; at: string } & (
  | { kind: 'plan'; title: string; steps: string[] }
  | { kind: 'tasks'; tool: string; input: Fields; response: Fields }
  | { kind: 'commit' }
  | { kind: 'run'; file: string }
);

export interface Tracking {
  /** The updates that came while the roadmap could not be edited, oldest first. */
  pending: Update[];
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
    return z.object({
      goal: z.nullish(goal),
      parked: z.optional(z.array(goal)),
      pending: z.optional(z.array(z.object({}))),
    });
  },
};

const trackingFile = (project: Project): string => join(project.stateDir, 'roadmap.json');

/** A stored goal is redacted, and a focus that the user wrote is not. */
export const isFocus = (goal: Goal | null, { focus }: Roadmap): boolean =>
  Boolean(goal && focus && isCopyOf(goal.title, focus.title));

/** Another branch or a later plan may bring a goal back, so those that are not the focus are parked. */
export function followFocus(tracking: Tracking, roadmap: Roadmap): void {
  const goals = [tracking.goal ?? [], tracking.parked].flat();
  tracking.goal = goals.find((goal) => isFocus(goal, roadmap)) ?? null;
  tracking.parked = goals.filter((goal) => !isFocus(goal, roadmap)).slice(0, 10);
}

export const readTracking = (project: Project): Tracking => ({
  pending: [],
  goal: null,
  parked: [],
  branch: null,
  commit: null,
  ...readState<Tracking>(trackingFile(project), TRACKING_FORMAT),
});

export function postpone(project: Project, update: Update): void {
  updateState<Partial<Tracking>>(trackingFile(project), TRACKING_FORMAT, ({ pending = [] } = {}) => ({
    pending: [...pending, redactDeep(update)],
  }));
}

/** Drops a session's goals and pending updates, and the tasks that it added to other goals. */
export function forgetGoals(project: Project, session: string): void {
  if (!existsSync(trackingFile(project))) return;
  const without = (goals: Goal[]): Goal[] =>
    goals
      .filter((goal) => goal.session !== session)
      .map((goal) => ({ ...goal, tasks: goal.tasks.filter(({ key }) => !key.startsWith(`${session} `)) }));
  updateState<Partial<Tracking>>(
    trackingFile(project),
    TRACKING_FORMAT,
    ({ goal, parked = [], pending = [] } = {}) => ({
      pending: pending.filter((update) => update.session !== session),
      goal: without(goal ? [goal] : [])[0] ?? null,
      parked: without(parked),
    }),
  );
}

let lastRead: Roadmap | undefined;

/** An event reads the file several times, and parses each text once. */
export async function readRoadmap(root: string, path: string): Promise<Roadmap> {
  const text = readText(join(root, path)) ?? '';
  if (lastRead?.text !== text) lastRead = new Roadmap(text, await markdownParser());
  return lastRead;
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
 * If the user saves it meanwhile, the edit starts again. Gives nothing if the edit has to be tried again later.
 */
export async function editRoadmap(project: Project, edit: Edit): Promise<string[] | undefined> {
  const path = findRoadmap(project.root);
  // Reading it before the lock loads the parser while no other session waits.
  if (!path || !(await readRoadmap(project.root, path)).isManaged) return [];
  const { denyingRule } = await import('../permissions/index.ts');
  if (await denyingRule(project, 'Edit', path)) return [];
  const deadline = now() + WAIT_MS;
  const attempt = async (): Promise<string[] | undefined> => {
    const roadmap = await readRoadmap(project.root, path);
    const tracking = readTracking(project);
    const text = roadmap.text;
    const tracked = JSON.stringify(tracking);
    const pendingCount = tracking.pending.length;
    if (!roadmap.isManaged || isMidMerge(project.root) || /^<{7} /m.test(text)) return undefined;
    followFocus(tracking, roadmap);

    const changes = (await edit(roadmap, tracking)) ?? [];
    const keepingAppended = (latest: string): string =>
      latest.startsWith(text) ? roadmap.text + latest.slice(text.length) : latest;
    const isSaved = roadmap.text === text || editText(join(project.root, path), keepingAppended);
    if (!isSaved) return now() > deadline ? undefined : attempt();
    if (JSON.stringify(tracking) !== tracked) {
      // Other sessions may have postponed updates meanwhile.
      const applied = pendingCount - tracking.pending.length;
      updateState<Tracking>(trackingFile(project), TRACKING_FORMAT, (latest) => ({
        ...redactDeep(tracking),
        pending: latest?.pending?.slice(applied) ?? [],
      }));
    }
    return changes.map((change) => `${path}: ${change}`);
  };
  return inTurn(join(project.stateDir, 'roadmap'), attempt).catch((error) => {
    if (error instanceof LockTimeout) return undefined;
    throw error;
  });
}
