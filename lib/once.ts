import { join } from 'node:path';
import { listOwn, removeOwn } from './files/own.cjs';
import { memoDir, type Session } from './session.ts';

/** What a hook has already told or shown the model, so that it does so once until the next compaction. */
export interface Once {
  has(key: string): boolean;
  /** Notes the keys, and gives those that were new. Of two parallel events, one gets each. */
  claim(...keys: string[]): string[];
}

/** The oldest are forgotten beyond this, which keeps every event's cost the same. */
const MAX_KEYS = 1000;

export function once(session: Session, name: string): Once {
  const memo = session.memo(`once-${name}`, { keys: [] as string[] });
  return {
    has: (key) => memo.read().keys.includes(key),
    claim(...wanted) {
      let fresh: string[] = [];
      if (wanted.length === 0) return fresh;
      memo.update(({ keys }) => {
        fresh = wanted.filter((key) => !keys.includes(key));
        return fresh.length ? { keys: [...keys, ...fresh].slice(-MAX_KEYS) } : undefined;
      });
      return fresh;
    },
  };
}

/** A compaction takes it all out of the model's context. The runtime calls this before any script runs. */
export function forgetOnce({ project, id }: Session): void {
  const folder = memoDir(project, id);
  try {
    for (const name of listOwn(folder, /^_?once-.*\.json$/)) removeOwn(join(folder, name));
  } catch {
    // The scripts report a cache that cannot be written.
  }
}
