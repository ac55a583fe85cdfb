#!/usr/bin/env -S npx tsx
/** Logs how a session went, judged by evidence alone, and the tokens that it used. */
import { defineHook, oneLine, type Session } from 'hookline';
import { decidingCheck, endsVerified, workOf } from 'hookline/handoff';
import { type LoggedVerdict, loggedVerdicts } from 'hookline/ralph';
import { closeDeadSessions, sessionOf } from 'hookline/registry';
import { type Command, type Facts, forkTime, openTasks } from 'hookline/transcript';

export default defineHook(import.meta, {
  timeoutSeconds: 40,
  alone: { event: 'SessionEnd' },

  async SessionEnd(_event, { session }) {
    await logOutcome(session);
  },

  async SessionStart({ source }, { session, project }) {
    if (source === 'fork') forkTime(session).update(() => ({ at: new Date().toISOString() }));
    // A killed session had no SessionEnd of its own.
    for (const record of (await closeDeadSessions(session)).died) await logOutcome(sessionOf(project, record), true);
  },
});

/** `late` says that the entry's time is not the session's. */
async function logOutcome(session: Session, late?: true): Promise<void> {
  const facts = await workOf(session);
  const check = decidingCheck(facts);
  const verdicts = loggedVerdicts(session);
  session.log('session_outcome', {
    outcome: withRalph(judge(facts, check), verdicts, check),
    evidence: {
      last_check: check ? { command: oneLine(check.command, 300), kind: check.check, ok: check.ok } : null,
      open_tasks: openTasks(facts.tasks).map(({ subject }) => oneLine(subject, 200)),
      commits: facts.commits,
      files_changed: facts.files.map(({ path }) => path),
      ralph: verdicts.length ? verdicts.map(({ task, verdict }) => ({ task, verdict })) : undefined,
    },
    usage: facts.usage,
    late,
  });
}

/** Ralph runs its checks itself, so the transcript does not show them. `verdicts` has each task's last, in order. */
function withRalph(outcome: string, verdicts: LoggedVerdict[], check: Command | undefined): string {
  const last = verdicts.at(-1);
  if (!last) return outcome;
  const having = (...kinds: string[]): number => verdicts.filter(({ verdict }) => kinds.includes(verdict)).length;
  const done = having('verified', 'unverified');
  const isAllDone = done === verdicts.length && last.remaining === 0;
  if (!isAllDone) return done > 0 || having('held') > 0 || outcome === 'succeeded' ? 'partial' : 'failed';
  const isCheckedSince = check && check.at > last.timestamp;
  return having('verified') > 0 && !isCheckedSince ? 'succeeded' : outcome;
}

function judge(facts: Facts, check: Command | undefined): string {
  const { tasks, files, commits, commands } = facts;
  const open = openTasks(tasks).length;
  const otherPassedSince = commands.some(
    (other) => other.ok && other.check === check?.check && other.at > (check?.at ?? ''),
  );
  if (check?.isInDoubt) return 'unknown';
  if (check && !check.ok) return commits.length > 0 || otherPassedSince ? 'partial' : 'failed';
  if (open > 0) return check || commits.length > 0 || files.length > 0 || open < tasks.length ? 'partial' : 'unknown';
  // A commit is no check.
  if (!check) return 'unknown';
  return endsVerified(facts) ? 'succeeded' : 'partial';
}
