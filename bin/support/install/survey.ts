/** Sorts the files that an install has now: those that are as we shipped them, and the user's. */
import { lstatSync } from 'node:fs';
import { decode } from '../../../lib/files/encoding.cjs';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import type { Situation } from '../update/edits.ts';
import { knownTexts, withLf } from '../update/originals.ts';
import { isSource } from '../update/syntax.ts';
import { filesIn, ownFile, readOwnFile } from './files.ts';
import { hashOnDisk, isCutShort, recordedFiles } from './shipped.ts';
import { type Receipt, readReceipt, type Target } from './target.ts';

export interface Survey extends Pick<Situation, 'installed' | 'shipped' | 'users'> {
  previous: Receipt | undefined;
  recorded: Receipt['files'];
  unedited: string[];
  cutShort: string[];
  /** Something that is no plain file has the place of each of these. It counts as an edit, and stays. */
  linked: string[];
  /** The next text of package.json, if it changes. */
  manifest?: string;
}

export async function surveyInstall(target: Target, shipped: Map<string, string>): Promise<Survey> {
  const previous = readReceipt(target);
  const recorded = recordedFiles(target, previous);
  // The archives are unpacked only for a file that is no longer as it was installed.
  let known: Map<string, string> | undefined;
  const originalOf = (path: string): string | undefined => {
    if (!recorded[path]) return undefined;
    known ??= knownTexts(target, [...shipped.values()]);
    return known.get(recorded[path]);
  };
  const survey: Survey = {
    previous,
    recorded,
    shipped,
    installed: new Map(),
    users: new Map(),
    unedited: [],
    cutShort: [],
    linked: [],
  };
  const paths = new Set([...Object.keys(recorded), ...shipped.keys(), ...filesIn(target.dir).filter(isSource)]);
  for (const path of [...paths].sort()) await sortFile(target, survey, path, originalOf);
  return survey;
}

export function usersText(target: Target, path: string): string | undefined {
  const bytes = readOwnFile(target, path);
  return bytes && withLf(decode(bytes));
}

async function sortFile(
  target: Target,
  survey: Survey,
  path: string,
  originalOf: (path: string) => string | undefined,
): Promise<void> {
  const text = usersText(target, path);
  const hash = hashOnDisk(target, path);
  const base = hash === survey.recorded[path] ? text : originalOf(path);
  const asInstalled = base ?? text;
  if (survey.recorded[path] && asInstalled !== undefined) survey.installed.set(path, asInstalled);
  if (text === undefined) {
    if (lstatSync(ownFile(target, path), { throwIfNoEntry: false })) survey.linked.push(path);
    return;
  }

  const latest = survey.shipped.get(path);
  const isLatest = latest !== undefined && hash === hashOf(latest);
  if (hash === survey.recorded[path] || isLatest) survey.unedited.push(path);
  else if (latest !== undefined && (await isCutShort(target, path, latest))) survey.cutShort.push(path);
  else survey.users.set(path, { text, base });
}
