#!/usr/bin/env -S npx tsx
/** Registers the session, tells the model of other live ones, and closes those that died without a SessionEnd. */
import { join } from 'node:path';
import {
  type Answer,
  ago,
  clientProcess,
  commandForModel,
  commandLine,
  context,
  defineHook,
  git,
  headOf,
  isSameProcess,
  isUserWide,
  notice,
  oneLine,
  type Project,
  plural,
  readState,
  saveCache,
  shortId,
  someOf,
  whereIs,
} from 'hookline';
import { isInteractive } from 'hookline/client';
import { closeDeadSessions, register, type SessionRecord, sessionOf, unregister } from 'hookline/registry';
import { sessionFacts } from 'hookline/transcript';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  options: {
    /** How many other sessions to describe. 0 keeps quiet about them. */
    maxOthers: z._default(z.number(), 5),
  },
  needs: ['session-end-cleanup'],
  timeoutSeconds: 30,

  async SessionStart({ source }, { session, project, options }) {
    const [client, head] = await Promise.all([clientProcess(), headOf(session)]);
    await register(project, {
      id: session.id,
      root: project.root,
      lane: project.lane ?? null,
      transcript_path: session.transcriptPath,
      client,
      branch: head?.branch ?? null,
      commit: head?.commit ?? null,
      started_at: new Date().toISOString(),
      ended_at: null,
      end_reason: null,
    });

    const { live, died } = await closeDeadSessions(session);
    for (const record of died) sessionOf(project, record).log('session_end', { reason: 'killed' });

    // After /clear, an open session of this very client is the cleared one, whose SessionEnd did not finish.
    const cleared = live.filter((record) => source === 'clear' && isSameProcess(record.client, client));
    for (const { id } of cleared) await unregister(project, id, 'clear');
    const others = live.filter((record) => !cleared.includes(record));
    const lines = others.slice(0, Math.max(0, options.maxOthers)).map((record) => describe(record, project));
    // A user who changes clients at a usage limit often leaves the first one open.
    const show = commandForModel(session, project.root, 'handoff show ID');
    const lead = `This project has ${plural(others.length, 'other live session')}. Leave their work to them, unless the user asks you to take it over. In full: ${show}`;
    return [await firstNotice(project), lines.length ? context([lead, ...lines].join('\n')) : undefined];
  },
});

/** Committed hooks reach people who never ran `init`. Each is told once per clone, in a session that shows notices. */
async function firstNotice(project: Project): Promise<Answer | undefined> {
  const told = join(project.sharedStateDir, 'told-of-recording.json');
  if (!isInteractive() || isUserWide() || readState(told)) return undefined;
  if (!(await git(project.root, ['ls-files', '.claude/hookline/installed.json']))) return undefined;
  saveCache(told, {});
  return notice(
    [
      'This project uses Hookline. It records your prompts, the replies and the tool calls, with secrets masked, in .claude/logs and .claude/state. They stay on this machine and out of git.',
      `To opt out: ${commandLine(project.root, 'disable all --local')}`,
    ].join('\n'),
  );
}

function describe(record: SessionRecord, project: Project): string {
  const { current: goal, requests, files } = sessionFacts(sessionOf(project, record));
  const where = [
    record.branch && `on ${record.branch}`,
    record.root !== project.root && `in ${record.root}`,
    whereIs(record.client) === 'unseen' && '(in another container, so it may have ended)',
  ];
  const paths = files.map(({ path }) => path).reverse();
  return [
    `- ${[shortId(record.id), ...where].filter(Boolean).join(' ')}, started ${ago(record.started_at)}`,
    goal ? `working on "${oneLine(goal, 160)}"` : 'no request yet',
    requests.length > 0 && requests.at(-1) !== goal && `latest request "${oneLine(requests.at(-1) ?? '', 120)}"`,
    paths.length > 0 && `edited ${someOf(paths, 5)}`,
  ]
    .filter(Boolean)
    .join('; ');
}
