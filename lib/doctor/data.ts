/** Checks that the logs, the state and the caches can be written and read. */
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listLogs } from '../cli/logs.ts';
import { pastable } from '../files/folders.cjs';
import { newCursor, readRecords } from '../files/records.ts';
import { readState } from '../files/state.ts';
import type { Project } from '../project.ts';
import { allRecords } from '../registry.ts';
import { recentFaults } from '../runtime/faults.ts';
import { ago, DAY_MS, plural } from '../text.ts';
import { errorCode, errorMessage } from '../values.ts';
import { type Finding, ok, problem, warning } from './finding.ts';

const show = (path: string): string => pastable(path, process.cwd());

export async function checkData(project: Project): Promise<Finding[]> {
  const { logDir, stateDir, sharedStateDir, cacheDir, sharedCacheDir, lane } = project;
  const folders = [...new Set([stateDir, sharedStateDir, cacheDir, sharedCacheDir])];
  const findings = [logDir, ...folders].flatMap(checkWritable);
  try {
    const files = [
      ...folders.flatMap(filesUnder),
      ...listLogs(project)
        .slice(0, 20)
        .map(({ file }) => file),
    ];
    for (const file of files) findings.push(...(await checkFile(file)));
    const ahead = allRecords(project).find(({ started_at }) => Date.parse(started_at) > Date.now() + DAY_MS);
    if (ahead)
      findings.push(
        warning(`Session ${ahead.id} is dated ${ahead.started_at}: the clock has jumped, so ages may be wrong.`),
      );
    const faults = recentFaults(project).filter(({ at }) => Date.now() - Date.parse(at) < DAY_MS);
    findings.push(...faults.map(({ at, message }) => warning(`Seen ${ago(at)}: ${message}`)));
  } catch (error) {
    findings.push(problem(`The data cannot be read: ${errorMessage(error)}`));
  }
  if (lane?.problem) findings.push(problem(`Lane ${lane.name} has no usable manifest: ${lane.problem}`));
  else if (lane)
    findings.push(ok(`Lane ${lane.name}${lane.experiment ? ` of ${lane.experiment}` : ', without a manifest'}`));
  return findings.some(({ level }) => level === 'error') ? findings : [ok(`Logs go to ${show(logDir)}`), ...findings];
}

/** Only a real write finds a full disk or a read-only mount. */
function checkWritable(folder: string): Finding[] {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  const probe = join(existing, `hookline.${process.pid}.tmp`);
  try {
    writeFileSync(probe, Buffer.alloc(8192));
    return [];
  } catch (error) {
    const causes: Record<string, string> = {
      ENOSPC: 'the disk is full',
      EROFS: 'it is read-only',
      EACCES: 'it is read-only for this user',
      ENOTDIR: `${show(existing)} is not a folder`,
    };
    return [problem(`Cannot write to ${show(folder)}: ${causes[errorCode(error)] ?? errorMessage(error)}.`)];
  } finally {
    if (existsSync(probe)) rmSync(probe);
  }
}

function filesUnder(folder: string): string[] {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) return [];
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path));
}

async function checkFile(file: string): Promise<Finding[]> {
  const isCache = /[\\/]cache[\\/]hookline[\\/]/.test(file);
  if (file.endsWith('.damaged'))
    return [warning(`${show(file)} was damaged and set aside. Delete it when you have no use for it.`)];
  if (file.endsWith('.db')) return checkDatabase(file);
  if (file.endsWith('.json') && existsSync(file) && !readState(file)) {
    return [
      isCache
        ? warning(`${show(file)} is damaged, and will be rebuilt.`)
        : problem(`${show(file)} is damaged. Repair or delete it.`),
    ];
  }
  if (!file.endsWith('.jsonl')) return [];
  const cursor = newCursor();
  for (const _ of readRecords(file, cursor));
  return cursor.damaged
    ? [warning(`${show(file)} has ${plural(cursor.damaged, 'damaged line')}, which readers skip.`)]
    : [];
}

async function checkDatabase(file: string): Promise<Finding[]> {
  const { default: Database } = await import('libsql');
  let verdict: unknown;
  try {
    const database = new Database(file, { timeout: 5000 });
    verdict = (database.prepare('PRAGMA quick_check').get() as { quick_check: string }).quick_check;
    database.close();
  } catch (error) {
    verdict = errorMessage(error);
  }
  return verdict === 'ok'
    ? []
    : [problem(`The database ${show(file)} is corrupt (${verdict}). Delete it: it is rebuilt with nothing lost.`)];
}
