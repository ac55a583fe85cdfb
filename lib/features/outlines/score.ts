/** Whether outlines pay in this project. One that is followed by a whole Read has only cost a turn. */
import { join } from 'node:path';
import { readState, updateCache } from '../../files/state.ts';
import type { Project } from '../../project.ts';

interface Score {
  /** The latest outlines, oldest first. */
  outlines: { id: string; isWasted: boolean }[];
  /** Files that were let through since the last outline. */
  passed: number;
}

const KEPT = 10;
/** Fewer outlines than this say too little. */
const ENOUGH = 5;
/** Outlines become a loss at about this share. */
const MAX_WASTED = 0.6;
/** While it stands back, it lets this many files through and then tries again. */
const PASSES = 4;

const scoreFile = (project: Project): string => join(project.sharedCacheDir, 'outlines.json');

function changeScore(project: Project, change: (score: Score) => Score): void {
  updateCache<Score>(scoreFile(project), (score) => change({ outlines: [], passed: 0, ...score }));
}

/** Each yes counts towards the next try. */
export function outlinesPaused(project: Project): boolean {
  const { outlines = [], passed = 0 } = readState<Score>(scoreFile(project)) ?? {};
  const wasted = outlines.filter(({ isWasted }) => isWasted).length;
  const isLosing = outlines.length >= ENOUGH && wasted > outlines.length * MAX_WASTED;
  if (!isLosing || passed >= PASSES) return false;
  changeScore(project, (score) => ({ ...score, passed: score.passed + 1 }));
  return true;
}

export function scoreOutline(project: Project, id: string): void {
  changeScore(project, ({ outlines }) => ({
    outlines: [...outlines, { id, isWasted: false }].slice(-KEPT),
    passed: 0,
  }));
}

export function scoreWaste(project: Project, id: string): void {
  changeScore(project, ({ outlines, passed }) => ({
    outlines: outlines.map((each) => (each.id === id ? { id, isWasted: true } : each)),
    passed,
  }));
}
