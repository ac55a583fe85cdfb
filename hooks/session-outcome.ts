#!/usr/bin/env -S npx tsx
/** Logs how a session went, judged by evidence alone, and the tokens that it used. */
import { isAbsolute } from 'node:path';
import { type LoggedVerdict, loggedVerdicts } from '../lib/features/ralph/index.ts';
import { closeDeadSessions, sessionOf } from '../lib/features/registry/index.ts';
import {
  type Command,
  type Facts,
  failingChecks,
  forkTime,
  openTasks,
  sessionFacts,
} from '../lib/features/transcript/index.ts';
import { defineHook, oneLine, type Session } from '../lib/index.ts';

export default defineHook(import.meta, {
  timeoutSeconds: 40,
  alone: { event: 'SessionEnd' },

  SessionEnd(_event, { session }) {
    logOutcome(session);
  },

  async SessionStart({ source }, { session, project }) {
    if (source === 'fork') forkTime(session).update(() => ({ at: new Date().toISOString() }));
    // A killed session had no SessionEnd of its own.
    for (const record of (await closeDeadSessions(session)).died) logOutcome(sessionOf(project, record), true);
  },
});

/** `late` says that the entry's time is not the session's. */
function logOutcome(session: Session, late?: true): void {
  const facts = sessionFacts(session);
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

/** A passing build does not make up for failing tests, and a linter decides nothing. */
function decidingCheck({ commands }: Facts): Command | undefined {
  const checks = commands.filter(({ check }) => check === 'test' || check === 'build');
  return failingChecks(checks).at(-1) ?? checks.at(-1);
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

function judge({ tasks, files, commits, commands }: Facts, check: Command | undefined): string {
  const open = openTasks(tasks).length;
  const otherPassedSince = commands.some(
    (other) => other.ok && other.check === check?.check && other.at > (check?.at ?? ''),
  );
  if (check && !check.ok) return commits.length > 0 || otherPassedSince ? 'partial' : 'failed';
  if (open > 0) return check || commits.length > 0 || files.length > 0 || open < tasks.length ? 'partial' : 'unknown';
  if (!check) return commits.length > 0 ? 'succeeded' : 'unknown';
  const isCode = (path: string): boolean => !isAbsolute(path) && !/\.(md|mdx|rst|txt)$/i.test(path);
  return files.some(({ path, at }) => at > check.at && isCode(path)) ? 'partial' : 'succeeded';
}
