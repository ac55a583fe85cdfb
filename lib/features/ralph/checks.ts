/** Runs a run's checks: one process at a time, and only while no worker is editing. */
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { git, projectFiles, uncommittedFiles } from '../../git.ts';
import { isRunning, quickStartOf } from '../../processes.ts';
import type { Session } from '../../session.ts';
import { type Run, running } from './run.ts';
import { changeRun, ownRun } from './store.ts';

const isChecking = (run: Run | undefined): boolean =>
  Boolean(run?.checking && run.checking.pid !== process.pid && isRunning(run.checking));

export async function checksToEnd(session: Session): Promise<void> {
  while (isChecking(ownRun(session))) await new Promise((resolve) => setTimeout(resolve, 50));
}

/** Runs `action` as the run's one checker, unless a worker other than `except` is at work. */
export async function whileQuiet<Result>(
  session: Session,
  action: (run: Run) => Promise<Result>,
  except?: string,
): Promise<Result | undefined> {
  await checksToEnd(session);
  const claimed = changeRun(session, (run) => {
    if (run.status !== 'active' || running(run).some(({ call }) => call !== except)) return undefined;
    if (isChecking(run)) return 'busy';
    run.checking = { pid: process.pid, start: quickStartOf(process.pid) };
    return run;
  });
  if (claimed === 'busy') return whileQuiet(session, action, except);
  try {
    return claimed && (await action(claimed));
  } finally {
    if (claimed) changeRun(session, (run) => Object.assign(run, { checking: null }));
  }
}

/** A hash of the project's contents, apart from the task list. A commit or a rewrite with the same bytes keeps it. */
export async function fingerprintOf(root: string, taskList: string): Promise<string> {
  const { createHash } = await import('node:crypto');
  const [index, dirty] = await Promise.all([git(root, ['ls-files', '--stage', '-z']), uncommittedFiles(root)]);
  const entries = index?.split('\0').filter(Boolean) ?? [];
  const blobs = new Map(entries.map((entry) => [entry.slice(entry.indexOf('\t') + 1), entry.split(' ')[1]]));

  for (const path of index && dirty ? dirty : await projectFiles(root)) {
    const stat = lstatSync(join(root, path), { throwIfNoEntry: false });
    if (!stat) blobs.delete(path);
    else if (!stat.isFile() || stat.size > 4 << 20) blobs.set(path, `${stat.size} ${stat.mtimeMs}`);
    else
      blobs.set(
        path,
        createHash('sha1')
          .update(`blob ${stat.size}\0`)
          .update(readFileSync(join(root, path)))
          .digest('hex'),
      );
  }
  const counted = [...blobs].filter(([path]) => path !== taskList && !/(^|\/)(__pycache__\/|roadmap\.md$)/i.test(path));
  return createHash('sha1').update(counted.map(String).sort().join('\n')).digest('hex');
}
