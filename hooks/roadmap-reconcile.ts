#!/usr/bin/env -S npx tsx
/** Brings the roadmap in step with its task file and new commits, and tells the model once of the focus and any drift. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { context, defineHook, findCheckout, notice, once, oneLine, plural, shortHash, someOf } from 'hookline';
import {
  driftOf,
  editRoadmap,
  findRoadmap,
  isMidMerge,
  quote,
  type Roadmap,
  readRoadmap,
  readTracking,
  syncCommits,
  syncTaskFile,
  taskFileOf,
} from 'hookline/roadmap';
import * as z from 'zod/mini';

const LINKING = "If you plan one of its open items, title the plan with the item's id or its exact words.";

export default defineHook(import.meta, {
  runsAfter: ['roadmap-auto-update'],
  options: {
    /** How many signs of drift to mention at once. */
    maxDrift: z._default(z.number(), 5),
  },
  timeoutSeconds: 20,

  async UserPromptSubmit(_event, { session, project, options }) {
    const { root } = project;
    const path = findRoadmap(root);
    if (!path) return;
    const memo = session.memo('roadmap', { taskFile: '' });
    const states = once(session, 'roadmap-states');
    if (states.has(stampOf(root, path, memo.read().taskFile)) || isMidMerge(root)) return;
    const { denyingRule } = await import('hookline/permissions');
    if (await denyingRule(project, 'Read', path)) return;

    const changes = await editRoadmap(project, async (roadmap, tracking) => {
      const ticks = await syncCommits(root, roadmap, tracking);
      // Another branch has another task file, and that alone is no reason to write.
      return ticks && [...ticks, ...(await syncTaskFile(project, roadmap, tracking))];
    });
    const roadmap = await readRoadmap(root, path);
    const taskFile = taskFileOf(roadmap, readTracking(project)) ?? '';
    memo.update(() => ({ taskFile }));
    // If the roadmap was busy, the next prompt tries again.
    if (changes) states.claim(stampOf(root, path, taskFile));

    // The same focus is no news, however its open items have changed.
    const lines = new Map<string, string>();
    const state = stateOf(roadmap);
    if (state) lines.set(shortHash(roadmap.statedFocus ?? ''), state);
    if (roadmap.isManaged && roadmap.openItems.length > 0) lines.set('linking', LINKING);
    const drift = await driftOf(root, roadmap, options.maxDrift);
    for (const line of drift) lines.set(shortHash(`Drift: ${line}`), `Drift: ${line}`);
    const fresh = once(session, 'roadmap').claim(...lines.keys());
    const news = fresh.map((key) => lines.get(key));
    return [...(changes ?? []).map(notice), news.length ? context(`From ${path}: ${news.join('\n')}`) : undefined];
  },
});

function stateOf({ statedFocus, openItems }: Roadmap): string | undefined {
  if (statedFocus) return `The current focus is "${oneLine(statedFocus, 300)}".`;
  const open = openItems.map(({ text }) => quote(text));
  return open.length ? `It has ${plural(open.length, 'open item')}: ${someOf(open, 3)}.` : undefined;
}

/** Every move of HEAD adds to its reflog, so this needs no git. */
function stampOf(root: string, roadmap: string, taskFile: string): string {
  const gitDir = findCheckout(root)?.gitDir ?? root;
  const files = [
    join(root, roadmap),
    join(root, taskFile || roadmap),
    join(gitDir, 'HEAD'),
    join(gitDir, 'logs', 'HEAD'),
    join(gitDir, 'reftable'),
  ];
  const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
  return shortHash(stats.map((stat) => `${stat?.size} ${stat?.mtimeMs}`).join());
}
