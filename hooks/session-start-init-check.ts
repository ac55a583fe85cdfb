#!/usr/bin/env -S npx tsx
/** Gives the model a compact map of the project, from a knowledge tree that is rebuilt only when it is stale. */
import { dirname } from 'node:path';
import { context, defineHook, userConfigDir } from 'hookline';
import { currentTree, renderTree } from 'hookline/tree';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  options: {
    /** A project with fewer files and no manifest needs no map. */
    minFiles: z._default(z.number(), 5),
  },
  needs: ['tree-invalidate'],
  timeoutSeconds: 20,

  async SessionStart({ source }, { project, options }) {
    // A resumed session has its map already, and a home folder is no project.
    if (source === 'resume' || source === 'fork' || project.root === dirname(userConfigDir())) return;
    const tree = await currentTree(project);
    if (tree.files >= options.minFiles || tree.manifests.length > 0) return context(renderTree(tree));
  },
});
