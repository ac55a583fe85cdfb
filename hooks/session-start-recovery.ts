#!/usr/bin/env -S npx tsx
/** Restores a Ralph run after a compaction or a resume, offers an interrupted one, and tells how the last one ended. */
import { type Answer, ago, commandLine, context, DAY_MS, defineHook, notice, type Project, whereIs } from 'hookline';
import {
  briefing,
  changeEndedRun,
  changeRun,
  decisionLines,
  forgetRuns,
  hasLiveOwner,
  lastEndedRun,
  openRuns,
  ownRun,
  progressLine,
  stateOf,
  takeOver,
} from 'hookline/ralph';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  options: {
    /** An older run is not mentioned, though /ralph still resumes it. */
    maxAgeDays: z._default(z.number(), 7),
  },
  needs: ['ralph-loop'],
  timeoutSeconds: 30,

  async SessionStart({ source }, { session, project, options }) {
    const own = ownRun(session);
    if (own) {
      // The user has resumed this very session, perhaps in a new container.
      if (whereIs(own.client) !== 'here' || !(await hasLiveOwner(own))) await takeOver(session, own);
      const run = ownRun(session) ?? own;
      if (run.status === 'paused')
        return context(`A Ralph run on ${run.file} is paused. Only the user resumes it, with /ralph.`);
      return context(`You are managing a Ralph run on ${run.file}.\n${await briefing(project.root, run)}`);
    }
    if (source === 'compact') return;

    for (const run of openRuns(project)) {
      if (Date.now() - Date.parse(run.updated_at) > options.maxAgeDays * DAY_MS || (await hasLiveOwner(run))) continue;
      const state = run.status === 'paused' ? 'paused' : 'interrupted';
      const offer = [
        `A Ralph run was ${state} ${ago(run.updated_at)}. ${progressLine(run)}.`,
        ...decisionLines(run),
      ].join(' ');
      return [
        notice(`${offer} Type /ralph to resume it, or /ralph stop to drop it.`),
        context(`${offer} Only the user resumes it, with /ralph.`),
      ];
    }
    return tellEnding(project, options.maxAgeDays);
  },

  // After /clear the client lives on, so its pid alone would not show that the run has lost its owner.
  SessionEnd(_event, { session }) {
    changeRun(session, (run) => Object.assign(run, { orphaned: true }));
    if (!session.keepsText) forgetRuns(session.project, session.id);
  },
});

/** The user is told once. */
function tellEnding(project: Project, maxAgeDays: number): Answer | undefined {
  const run = lastEndedRun(project);
  if (!run || run.announced || Date.now() - Date.parse(run.updated_at) > maxAgeDays * DAY_MS) return undefined;
  changeEndedRun(project, run, (latest) =>
    Object.assign(latest, { announced: true, ended_at: run.ended_at ?? run.updated_at }),
  );
  const done = run.tasks.filter(({ status }) => status === 'done').length;
  const ending = `Ralph's run on ${run.file} ${stateOf(run)} (${done}/${run.tasks.length} done).`;
  return notice([ending, ...decisionLines(run), `Review: ${commandLine(project.root, 'ralph review')}`].join(' '));
}
