/** What is kept under an experiment's `runs/`. */

import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { loadRecord, NewerFormatError } from '../../../lib/files/format.ts';
import { listOwn, ownFolder, writeOwn } from '../../../lib/files/own.cjs';
import { readState } from '../../../lib/files/state.ts';
import { redact } from '../../../lib/redact.ts';
import { safeName } from '../../../lib/text.ts';
import { parseFields } from '../../../lib/values.ts';
import { RESULT_FORMAT, TASK_TEXTS_FORMAT } from './formats.ts';

export interface Result {
  session_id: string;
  repeat: number;
  task_name?: string;
  /** `null` without a check. */
  check_passed: boolean | null;
  exit_code: number | null;
  files_changed: number;
  tests_weakened?: boolean;
  timed_out?: boolean;
  /** `null` or absent if the client did not say. */
  cost_usd?: number | null;
}

export interface TaskText {
  /** Empty for a lone prompt. */
  name: string;
  prompt: string;
  check: string;
}

export const runsRoot = (dir: string): string => ownFolder(join(dir, 'runs'), '.');

export function runFolder(dir: string, lane: string, repeat: number, task?: string): string {
  return join(runsRoot(dir), lane, task ? safeName(task) : '', `${repeat}`);
}

export const resultIn = (folder: string): Result | undefined => readState(join(folder, 'result.json'), RESULT_FORMAT);

/** The folders of a lane's runs, and of those that were cut short. */
export function runFolders(dir: string, lane: string): string[] {
  const inside = (folder: string, pattern?: RegExp): string[] =>
    listOwn(folder, pattern).map((name) => join(folder, name));
  const folders = inside(join(runsRoot(dir), lane)).flatMap((folder) => [folder, ...inside(folder, /^\d+$/)]);
  return folders.filter((folder) => existsSync(join(folder, 'result.json')) || /interrupted-\d+$/.test(folder));
}

export interface Spending {
  dollars: number;
  /** Runs that are not in `dollars`, since their cost is unknown. */
  unknown: number;
}

export function spendingOf(dir: string, lanes: string[]): Spending {
  const costs = lanes
    .flatMap((lane) => runFolders(dir, lane))
    .map(
      (folder) =>
        (resultIn(folder) ?? readState<Pick<Result, 'cost_usd'>>(join(folder, 'cost.json'), RESULT_FORMAT))?.cost_usd,
    );
  const known = costs.filter((cost) => typeof cost === 'number');
  return { dollars: known.reduce((sum, cost) => sum + cost, 0), unknown: costs.length - known.length };
}

/** Compressed, so that a model's search of the folders around its lane does not turn up the checks. */
const textsFile = (dir: string): string => join(runsRoot(dir), 'tasks.json.gz');

export function saveTaskTexts(dir: string, tasks: { name?: string; prompt: string; check?: string }[]): void {
  const texts = tasks.map(({ name = '', prompt, check = '' }) => ({
    name,
    prompt: redact(prompt),
    check: redact(check),
  }));
  const earlier = readTaskTexts(dir).filter(({ name }) => !texts.some((text) => text.name === name));
  writeOwn(textsFile(dir), gzipSync(JSON.stringify({ v: TASK_TEXTS_FORMAT.version, tasks: [...earlier, ...texts] })));
}

export function readTaskTexts(dir: string): TaskText[] {
  try {
    const stored = parseFields(gunzipSync(readFileSync(textsFile(dir))).toString()) ?? {};
    return (loadRecord(stored, TASK_TEXTS_FORMAT, textsFile(dir))?.tasks ?? []) as TaskText[];
  } catch (error) {
    if (error instanceof NewerFormatError) throw error;
    // The figures do not depend on them, and the next `experiment run` writes them again.
    return [];
  }
}
