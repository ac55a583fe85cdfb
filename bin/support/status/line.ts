/** `hookline status --line`. The client runs it after every message, so it opens no database and starts no program. */
import { writeSync } from 'node:fs';
import { projectRoot } from '../../../lib/clients/claude-code/paths.cjs';
import { readStatusLineInput } from '../../../lib/clients/claude-code/status-line.ts';
import { liveRecords } from '../../../lib/features/registry/index.ts';
import { openProject } from '../../../lib/project.ts';
import { recentFaults } from '../../../lib/runtime/run-script.ts';
import { DAY_MS, plural } from '../../../lib/text.ts';
import { findRoot } from '../install/target.ts';
import { type RunStatus, runStatuses, undecidedCounts } from './runs.ts';

/** A run that ended with tasks to decide stays in the line over a weekend. */
const ENDED_RUN_MS = 3 * DAY_MS;

export async function printStatusLine(): Promise<void> {
  writeSync(1, `${await statusLine()}\n`);
}

/** Empty when there is nothing to say. */
export async function statusLine(): Promise<string> {
  const { session, root } = await readStatusLineInput();
  const project = openProject(root ? projectRoot(root) : findRoot());
  const runs = (await runStatuses(project)).filter(isCurrent).map(describeRun);
  const others = liveRecords(project, session).length;
  const faults = recentFaults(project).filter(({ told }) => session && told.includes(session)).length;
  const parts = [
    others > 0 && plural(others, session ? 'other session' : 'live session'),
    faults > 0 && plural(faults, 'hook fault'),
  ];
  return [...runs, ...parts].filter(Boolean).join(' · ');
}

function isCurrent(run: RunStatus): boolean {
  if (run.state !== 'ended') return true;
  return undecidedCounts(run).length > 0 && Date.now() - Date.parse(run.updated_at) < ENDED_RUN_MS;
}

function describeRun(run: RunStatus): string {
  const state = run.state === 'active' ? '' : ` ${run.state}`;
  return [`Ralph ${run.done}/${run.total}${state}`, ...undecidedCounts(run)].join(', ');
}
