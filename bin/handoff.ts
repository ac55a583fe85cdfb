import { Command } from 'commander';
import { describeHandoff } from '../hooks/session-start-continuity.ts';
import { callingSessionId } from '../lib/clients/index.ts';
import {
  HANDOFF_FORMAT,
  type Handoff,
  handoffFile,
  handoffIds,
  latestHandoffs,
  readHandoff,
  saveHandoff,
} from '../lib/features/handoff/index.ts';
import { liveRecords, sessionOf } from '../lib/features/registry/index.ts';
import { updateState } from '../lib/files/state.ts';
import { openProject, type Project, withEachStateDir } from '../lib/project.ts';
import { ago, oneLine, plural } from '../lib/text.ts';
import { pickId } from './support/cli/logs.ts';
import { print, printJson } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

const show = new Command('show')
  .description('print a handoff in full')
  .argument('[id]', 'the start of a session id; by default the latest in which work was done')
  .action(async (prefix: string | undefined, { json }: { json?: boolean }) => {
    if (prefix) await refreshLive(prefix);
    const handoff = find(homeOf(prefix), prefix);
    if (json) return printJson(handoff);
    const notes = [ago(handoff.active_at), handoff.branch && `on ${handoff.branch}`, handoff.dismissed && 'dismissed'];
    print(`# Session ${handoff.session_id} (${notes.filter(Boolean).join(', ')})`, '', describeHandoff(handoff));
  });

const dismiss = new Command('dismiss')
  .description('stop offering earlier work to new sessions; the handoffs are kept')
  .argument('[id]', 'the start of a session id; all of them by default')
  .action((prefix: string | undefined) => {
    const project = homeOf(prefix);
    const chosen = prefix
      ? [find(project, prefix)]
      : latestHandoffs(project, Infinity).filter(({ dismissed }) => !dismissed);
    for (const { session_id } of chosen) {
      updateState<Handoff>(
        handoffFile(project, session_id),
        HANDOFF_FORMAT,
        (handoff) => handoff && { ...handoff, dismissed: true },
      );
    }
    print(
      `Dismissed ${plural(chosen.length, 'handoff')}${chosen.length === 1 ? `: ${oneLine(chosen[0]?.current ?? chosen[0]?.goal ?? '', 80)}` : '.'}`,
    );
  });

export default new Command('handoff').description('show or dismiss saved work').addCommand(show).addCommand(dismiss);

/** A live session has no handoff yet, or an old one. */
async function refreshLive(prefix: string): Promise<void> {
  const project = openProject(findRoot());
  for (const record of liveRecords(project).filter(({ id }) => id.startsWith(prefix) && id !== callingSessionId())) {
    // A sandbox may forbid the write. The saved handoff is shown then.
    await saveHandoff(sessionOf(project, record), 'live', { client_pid: record.client.pid }).catch(() => {});
  }
}

/** Each worktree has its own handoffs, which stay when it is removed. */
function homeOf(prefix: string | undefined): Project {
  const project = openProject(findRoot());
  const hasIt = (each: Project): boolean => !prefix || handoffIds(each).some((id) => id.startsWith(prefix));
  return [project, ...withEachStateDir(project)].find(hasIt) ?? project;
}

function find(project: Project, prefix: string | undefined): Handoff {
  const ids = prefix ? handoffIds(project) : latestWork(project);
  const id = pickId(ids, prefix, 'handoff');
  const handoff = readHandoff(project, id);
  if (!handoff) throw new Error(`${handoffFile(project, id)} is damaged.`);
  return handoff;
}

/** A session that only asked something gives way to one that did work. */
function latestWork(project: Project): string[] {
  const latest = latestHandoffs(project, 20);
  const worked = latest.filter(
    ({ files, commits, tasks, plan, commands }) =>
      plan || files.length + commits.length + tasks.length > 0 || commands.some(({ check }) => check),
  );
  return [...worked, ...latest].map(({ session_id }) => session_id);
}
