/** What an experiment's folder knows and its logs do not: what the lanes and tasks are, and where the diffs lie. */
import { join } from 'node:path';
import { findLane } from '../../../lib/project.ts';
import { describeLane, readManifest } from '../experiment/manifest.ts';
import { readTaskTexts, resultIn, runFolders, type TaskText } from '../experiment/results.ts';

export interface Background {
  /** By lane. */
  descriptions: Map<string, string>;
  tasks: TaskText[];
  /** The folder of each session's run. */
  folders: Map<string, string>;
}

export const NO_BACKGROUND: Background = { descriptions: new Map(), tasks: [], folders: new Map() };

/** `root` is the experiment, or a folder in it such as its `logs`. */
export function backgroundOf(root: string, laneNames: string[]): Background {
  const places = laneNames.flatMap((name) => [join(root, name), join(root, '..', name)]);
  const dir = places.map((place) => findLane(place)?.experiment).find(Boolean);
  if (!dir) return NO_BACKGROUND;
  const lanes = readManifest(dir).lanes.filter(({ name }) => laneNames.includes(name));
  const folders = lanes.flatMap(({ name }) => runFolders(dir, name));
  return {
    descriptions: new Map(lanes.map((lane) => [lane.name, describeLane(lane, lanes)])),
    tasks: readTaskTexts(dir),
    folders: new Map(folders.map((folder) => [resultIn(folder)?.session_id ?? '', folder])),
  };
}
