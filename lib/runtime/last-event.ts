/** When the client last started the hooks in a checkout. It is `doctor`'s evidence that they work. */
import { lutimesSync } from 'node:fs';
import { join } from 'node:path';
import { isOwn } from '../files/own.cjs';
import { changedAt, saveCache } from '../files/state.ts';
import type { Project } from '../project.ts';

/** `replay` sets this, as its events are no evidence. */
export const REPLAY_VARIABLE = 'HOOKLINE_REPLAY';

const markerFile = (project: Project): string => join(project.cacheDir, 'last-event.json');

/** The time is the file's own, so that an event pays for one system call. */
export function noteEvent(project: Project): void {
  if (process.env[REPLAY_VARIABLE]) return;
  try {
    lutimesSync(markerFile(project), Date.now() / 1000, Date.now() / 1000);
  } catch {
    saveCache(markerFile(project), {});
  }
}

/** 0 if there has been none. */
export const lastEventAt = (project: Project): number =>
  isOwn(markerFile(project)) ? changedAt(markerFile(project)) : 0;
