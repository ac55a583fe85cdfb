#!/usr/bin/env -S npx tsx
/** Brings the roadmap in step with its task file and new commits, and tells the model once of the focus and any drift. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { findCheckout } from '../lib/files/folders.cjs';
import { context, defineHook, notice } from '../lib/index.ts';
import { plainText } from '../lib/markdown.ts';
import { once } from '../lib/once.ts';
import { editRoadmap, findRoadmap, isMidMerge, readRoadmap, readTracking } from '../lib/roadmap/file.ts';
import { driftOf, syncCommits, syncTaskFile, taskFileOf } from '../lib/roadmap/sync.ts';
import { oneLine, plural, shortHash, someOf } from '../lib/text.ts';

export default defineHook(import.meta, {
  options: {
    /** How many signs of drift to mention at once. */
    maxDrift: z._default(z.number(), 5),
  },
  timeoutSeconds: 20,

  async UserPromptSubmit(_event, { session, project, options }) {
    const { root } = project;
    const path = findRoadmap(root);
    if (!path) return;
    const memo = session.memo('roadmap', { stamp: '', taskFile: '' });
    const seen = memo.read();
    if (seen.stamp === stampOf(root, path, seen.taskFile) || isMidMerge(root)) return;

    const changes = await editRoadmap(project, path, async (roadmap, tracking) => {
      const ticks = await syncCommits(project, roadmap, tracking);
      // Another branch has another task file, and that alone is no reason to write.
      return ticks ? [...ticks, ...(await syncTaskFile(project, roadmap, tracking))] : [];
    });
    const roadmap = await readRoadmap(root, path);
    const taskFile = taskFileOf(roadmap, readTracking(project)) ?? '';
    memo.update(() => ({ stamp: stampOf(root, path, taskFile), taskFile }));

    const { focus, openItems } = roadmap;
    const open = openItems.map(({ text }) => oneLine(plainText(text), 80));
    const state = focus
      ? `The current focus is "${oneLine(focus.title, 200)}".`
      : open.length > 0 && `It has ${plural(open.length, 'open item')}: ${someOf(open, 3)}.`;
    const drift = (await driftOf(root, roadmap)).slice(0, options.maxDrift).map((line) => `Drift: ${line}`);
    const keyed = new Map([
      ...(state ? [[shortHash(focus?.title ?? ''), state] as const] : []),
      ...drift.map((line) => [shortHash(line), line] as const),
    ]);
    const news = once(session, 'roadmap')
      .claim(...keyed.keys())
      .map((key) => keyed.get(key));
    return [...changes.map(notice), news.length ? context(`From ${path}: ${news.join('\n')}`) : undefined];
  },

  SessionStart({ source }, { session }) {
    const memo = session.memo('roadmap', { stamp: '' });
    if (source !== 'compact' || !memo.read().stamp) return;
    memo.update(() => ({ stamp: '' }));
    once(session, 'roadmap').forget();
  },
});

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
  return files
    .map((file) => statSync(file, { throwIfNoEntry: false }))
    .map((stat) => `${stat?.size} ${stat?.mtimeMs}`)
    .join();
}
