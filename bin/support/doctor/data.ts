/** Checks that the logs, the state and the caches can be written and read. */
import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { sharedRecords } from '../../../lib/features/memory/index.ts';
import { allRecords } from '../../../lib/features/registry/index.ts';
import { isOwn, objectionTo, ownFolder, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { listFolder } from '../../../lib/files/state.ts';
import { trackedPaths, withinRepository } from '../../../lib/files/tracked.ts';
import { git } from '../../../lib/git.ts';
import type { Project } from '../../../lib/project.ts';
import { recentFaults } from '../../../lib/runtime/run-script.ts';
import { ago, DAY_MS, plural, someOf } from '../../../lib/text.ts';
import { errorCode, errorMessage } from '../../../lib/values.ts';
import { listLogs } from '../cli/logs.ts';
import { shownPath } from '../cli/print.ts';
import { damagedRecords, isCache } from '../cli/stored-files.ts';
import { type Finding, ok, problem, warning } from './finding.ts';

const MAX_NAMED = 10;

export async function checkData(project: Project): Promise<Finding[]> {
  const { logDir, sharedStateDir, cacheDir, sharedCacheDir, lane } = project;
  const folders = [...new Set([sharedStateDir, cacheDir, sharedCacheDir])];
  const findings: Finding[] = [];
  try {
    const bases = [logDir, dirname(dirname(cacheDir)), dirname(sharedStateDir)];
    for (const base of bases) withinRepository(dirname(dirname(base)), base);
    findings.push(...[logDir, ...folders].flatMap(checkWritable));

    const logs = listFolder(logDir).filter((name) => /^(session_.+\.jsonl|\.gitignore)$/.test(name));
    const paths = [...folders.flatMap(pathsFrom), ...logs.map((name) => join(logDir, name))];
    findings.push(...checkOwnership(paths), ...(await checkIgnored(logDir, folders)));

    const recentLogs = listLogs(project).slice(0, 20);
    const files = [...folders.flatMap(pathsFrom), ...recentLogs.map(({ file }) => file)];
    for (const file of files.filter(isOwn)) findings.push(...(await checkFile(file)));
    // This throws if a teammate has shared a learning in a newer format.
    sharedRecords(project);
    const ahead = allRecords(project).find(({ started_at }) => Date.parse(started_at) > Date.now() + DAY_MS);
    const cause = 'the clock has jumped, so ages may be wrong';
    if (ahead) findings.push(warning(`Session ${ahead.id} is dated ${ahead.started_at}: ${cause}.`));
    const faults = recentFaults(project).filter(({ at }) => Date.now() - Date.parse(at) < DAY_MS);
    findings.push(...faults.map(({ at, message }) => warning(`Seen ${ago(at)}: ${message}`)));
  } catch (error) {
    findings.push(problem(`The data cannot be read: ${errorMessage(error)}`));
  }
  if (lane?.problem) findings.push(problem(`Lane ${lane.name} has no usable manifest: ${lane.problem}`));
  else if (lane)
    findings.push(ok(`Lane ${lane.name}${lane.experiment ? ` of ${lane.experiment}` : ', without a manifest'}`));
  const isFaulty = findings.some(({ level }) => level === 'error');
  return isFaulty ? findings : [ok(`Logs go to ${shownPath(logDir)}`), ...findings];
}

/** Only a real write finds a full disk or a read-only mount. */
function checkWritable(folder: string): Finding[] {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  const probe = ownFolder(existing, `hookline.${process.pid}.probe`);
  try {
    // `checkOwnership` names a link on the way.
    if (isOwn(folder)) writeOwn(probe, Buffer.alloc(8192));
    return [];
  } catch (error) {
    const causes: Record<string, string> = {
      ENOSPC: 'the disk is full',
      EROFS: 'it is read-only',
      EACCES: 'it is read-only for this user',
      ENOTDIR: `${shownPath(existing)} is not a folder`,
    };
    return [problem(`Cannot write to ${shownPath(folder)}: ${causes[errorCode(error)] ?? errorMessage(error)}.`)];
  } finally {
    if (existsSync(probe)) removeOwn(probe);
  }
}

/** `path` and all below it, without going into what is not ours. */
function pathsFrom(path: string): string[] {
  if (!isOwn(path)) return [path];
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat?.isDirectory()) return stat ? [path] : [];
  return [path, ...readdirSync(path).flatMap((name) => pathsFrom(join(path, name)))];
}

/** Links, and state that came with the repository. Each objection ends with its cure. */
function checkOwnership(paths: string[]): Finding[] {
  const objections = [...new Set(paths.flatMap((path) => objectionTo(path) ?? []))];
  const findings = objections.slice(0, MAX_NAMED).map((objection) => problem(`${objection}.`));
  const more = objections.length - MAX_NAMED;
  return more > 0 ? [...findings, problem(`The same goes for ${plural(more, 'more file')}.`)] : findings;
}

/** Logs and state hold prompts and commands, so a commit must not take them along. */
async function checkIgnored(logDir: string, folders: string[]): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const folder of [logDir, ...folders].filter((each) => existsSync(each) && isOwn(each))) {
    const ours = folder === logDir ? 'session_*.jsonl*' : '*';
    const listed = await git(folder, ['ls-files', '-z', '--others', '--exclude-standard', '--', ours]);
    const exposed = (listed?.split('\0') ?? []).filter((path) => path && basename(path) !== '.gitignore');
    if (exposed.length === 0) continue;
    const cure = `Make ${ours} the last line of ${shownPath(join(folder, '.gitignore'))}`;
    findings.push(warning(`git does not ignore ${someOf(exposed, 3)} in ${shownPath(folder)}. ${cure}`));
  }
  const tracked = existsSync(logDir) ? trackedPaths(logDir, ['.']) : [];
  const logs = tracked?.filter((path) => /^session_.+\.jsonl/.test(path)) ?? [];
  if (logs.length) {
    findings.push(
      warning(`git tracks ${someOf(logs, 3)} in ${shownPath(logDir)}. Take logs out with git rm --cached.`),
    );
  }
  return findings;
}

async function checkFile(file: string): Promise<Finding[]> {
  if (file.endsWith('.damaged'))
    return [warning(`${shownPath(file)} was damaged and set aside. Delete it when you have no use for it.`)];
  if (file.endsWith('.db')) return checkDatabase(file);
  const damaged = /\.jsonl?$/.test(file) && existsSync(file) ? damagedRecords(file) : 0;
  if (damaged === 0) return [];
  if (file.endsWith('.jsonl'))
    return [warning(`${shownPath(file)} has ${plural(damaged, 'damaged line')}, which readers skip.`)];
  if (isCache(file)) return [warning(`${shownPath(file)} is damaged, and will be rebuilt.`)];
  return [problem(`${shownPath(file)} is damaged. Repair or delete it.`)];
}

async function checkDatabase(file: string): Promise<Finding[]> {
  // An install whose hooks use no database lacks the driver.
  const Database = (await import('libsql').catch(() => undefined))?.default;
  if (!Database) return [];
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
    : [problem(`The database ${shownPath(file)} is corrupt (${verdict}). Delete it: it is rebuilt with nothing lost.`)];
}
