import { join } from 'node:path';
import { changesSinceCommit, verifyChange, withTempFolder } from '../../lib/features/verify/index.ts';
import { ownFolder } from '../../lib/files/own.cjs';

/** Judges the working tree of `root` against `ref`. `only` limits the change to one path. */
export const verifyIn = (root, { ref = 'HEAD', only, ...request }) =>
  withTempFolder(async (temp) => {
    const place = { root, store: ownFolder(join(temp, 'store'), '.') };
    const changes = (await changesSinceCommit(place, ref)).filter(({ path }) => !only || path === only);
    return verifyChange({ place, changes, seconds: 120, signal: new AbortController().signal, ...request });
  });
