/** Git work in a lane. Unlike a hook's questions to git, a failure here is an error. */
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { ownFolder, removeOwn } from '../../../lib/files/own.cjs';

export async function gitIn(cwd: string, args: string[], env?: Record<string, string>): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await execa('git', args, { cwd, env, reject: false });
  if (failed) throw new Error(`git ${args[0]} failed in ${cwd}: ${stderr || shortMessage}`);
  return stdout;
}

/** What a lane held before a run, so that only what the run added is cleared away. */
export interface Snapshot {
  branch: string;
  ignored: string[];
  refs: string[];
}

export async function snapshotOf(lane: string): Promise<Snapshot> {
  const ignored = await gitIn(lane, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']);
  return {
    branch: await gitIn(lane, ['branch', '--show-current']),
    ignored: ignored.split('\0').filter((path) => path && !path.startsWith('.claude/')),
    refs: (await gitIn(lane, ['for-each-ref', '--format=%(refname)'])).split('\n'),
  };
}

/** Files that differ from `base`, committed or not. */
export async function changedSince(lane: string, base: string): Promise<string[]> {
  const tracked = await gitIn(lane, ['diff', '-z', '--name-only', '--no-renames', base, '--']);
  return `${tracked}\0${await gitIn(lane, ['ls-files', '-z', '--others', '--exclude-standard'])}`
    .split('\0')
    .filter(Boolean);
}

/** Writes all changes since `base` to `file` as a patch, and counts them. The lane's own index is not touched. */
export async function saveDiff(
  lane: string,
  base: string,
  file: string,
): Promise<{ files_changed: number; lines_added: number; lines_removed: number }> {
  const scratch = ownFolder(mkdtempSync(join(tmpdir(), 'hookline-index-')), '.');
  const git = (...args: string[]): Promise<string> => gitIn(lane, args, { GIT_INDEX_FILE: join(scratch, 'index') });
  try {
    await git('read-tree', base);
    await git('add', '--all');
    await git('diff', '--cached', '--binary', '--no-color', '--no-ext-diff', `--output=${file}`, base);
    const rows = (await git('diff', '--cached', '--numstat', base))
      .split('\n')
      .filter(Boolean)
      .map((row) => row.split('\t'));
    const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
    return { files_changed: rows.length, lines_added: sum(0), lines_removed: sum(1) };
  } finally {
    removeOwn(scratch);
  }
}

export async function restore(lane: string, base: string, before: Snapshot): Promise<void> {
  await gitIn(lane, [
    'checkout',
    '--force',
    '--quiet',
    ...(before.branch ? ['-B', before.branch] : ['--detach']),
    base,
  ]);
  await gitIn(lane, ['clean', '--force', '--force', '-d', '--quiet']);
  const after = await snapshotOf(lane);
  const wasThere = (path: string): boolean =>
    before.ignored.some((old) => old.startsWith(path) || (old.endsWith('/') && path.startsWith(old)));
  // An experiment's lane is a clone that we made.
  ownFolder(lane, '.');
  for (const path of after.ignored.filter((each) => !wasThere(each))) removeOwn(join(lane, path));
  for (const ref of after.refs.filter((each) => !before.refs.includes(each)))
    await gitIn(lane, ['update-ref', '-d', ref]);
}
