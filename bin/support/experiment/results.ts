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
import { readManifest } from './manifest.ts';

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

/** The runs of all lanes. One that was cut short has no result. */
export function runsIn(dir: string): { lane: string; folder: string; result?: Result }[] {
  const inside = (folder: string, pattern?: RegExp): string[] =>
    listOwn(folder, pattern).map((name) => join(folder, name));
  return readManifest(dir).lanes.flatMap(({ name }) =>
    inside(join(runsRoot(dir), name))
      .flatMap((folder) => [folder, ...inside(folder, /^\d+$/)])
      .filter((folder) => existsSync(join(folder, 'result.json')) || /interrupted-\d+$/.test(folder))
      .map((folder) => ({ lane: name, folder, result: resultIn(folder) })),
  );
}

/** `unknown` counts the runs that are not in `spent`. */
export function spendingOf(dir: string): { spent: number; unknown: number } {
  const runs = runsIn(dir).map(
    ({ folder, result }) => result ?? readState<Result>(join(folder, 'cost.json'), RESULT_FORMAT),
  );
  const known = runs.flatMap((run) => run?.cost_usd ?? []);
  return { spent: known.reduce((sum, cost) => sum + cost, 0), unknown: runs.length - known.length };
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
