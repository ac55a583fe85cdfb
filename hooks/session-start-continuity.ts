#!/usr/bin/env -S npx tsx
/** Offers earlier work after a /clear or a restart, and loads the ledgers that people write, after a compaction too. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Answer,
  abridge,
  ago,
  clientPid,
  commandForModel,
  commitsSince,
  context,
  DAY_MS,
  defineHook,
  errorMessage,
  git,
  headOf,
  listFolder,
  notice,
  oneLine,
  type Project,
  plural,
  readText,
  type Session,
  someOf,
  uncommittedFiles,
  withinRepository,
} from 'hookline';
import { endsVerified, type Handoff, latestHandoffs, markOffered, withoutDeniedOutput } from 'hookline/handoff';
import { openGate } from 'hookline/permissions';
import { closeDeadSessions } from 'hookline/registry';
import { type Command, failingChecks, isCode, openTasks, reran, subjectCount } from 'hookline/transcript';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  options: {
    /** Older work is not offered at startup. */
    maxAgeDays: z._default(z.number(), 7),
    /** Whether to load the ledgers and handoffs under thoughts/. */
    ledgers: z._default(z.boolean(), true),
  },
  needs: ['pre-compact-continuity', 'session-end-cleanup', 'subagent-stop-continuity', 'session-register'],
  timeoutSeconds: 30,

  async SessionStart({ source, cwd }, { session, project, options }) {
    // A resumed or forked session still has its conversation.
    if (source === 'resume' || source === 'fork') return;
    const oldest = source === 'startup' ? Date.now() - options.maxAgeDays * DAY_MS : 0;
    const show = (id: string): string => commandForModel(session, cwd || project.root, `handoff show ${id}`);

    const work: (Answer | undefined)[] = [];
    if (source === 'clear') work.push(pointerToCleared(session, show));
    if (source === 'startup') work.push(...(await earlierWork(session, oldest, show)));
    return [...work, ...(options.ledgers ? await ledgers(project, oldest) : [])];
  },
});

type ShowCommand = (id: string) => string;

/** The user asked for a clean slate, so the work is named and not loaded. */
function pointerToCleared(session: Session, show: ShowCommand): Answer | undefined {
  const justCleared = latestHandoffs(session.project, 10).filter(
    ({ trigger, active_at }) => trigger === 'clear' && Date.now() - Date.parse(active_at) < 120_000,
  );
  const handoff = justCleared.find(({ client_pid }) => client_pid === clientPid()) ?? justCleared[0];
  if (!handoff) return undefined;
  markOffered(session, handoff.session_id);
  return context(`The work from before /clear is saved. If the user asks for it: ${show(handoff.session_id)}`);
}

/** At startup: the latest unfinished work of this branch, and what else was done on it. */
async function earlierWork(session: Session, oldest: number, show: ShowCommand): Promise<Answer[]> {
  const { project } = session;
  // A killed session has a handoff only once it is closed. session-register reports it if the registry fails.
  const live = await closeDeadSessions(session).then(
    (others) => others.live.map(({ id }) => id),
    (): string[] => [],
  );
  const branch = (await headOf(session))?.branch ?? null;
  const { ended, isFeature, leftBy, offered } = await surveyWork(project, branch, oldest, live);
  const answers = offered ? await offer(session, offered, leftBy(offered), show) : [];

  // Sessions that only talked give way to those that changed something.
  const worked = ended.filter(({ files, commits }) => files.length + commits.length > 0);
  const hasLooseEnds = (handoff: Handoff): boolean => leftBy(handoff).uncommitted.length > 0 || namesNextStep(handoff);
  const told = isFeature ? [...new Set([...worked, ...ended])].slice(0, 2) : worked.slice(0, 1).filter(hasLooseEnds);
  const notes: string[] = [];
  for (const handoff of ended.filter((each) => told.includes(each) && each !== offered)) {
    const title = `Session ${handoff.session_id.slice(0, 8)}, ${ago(handoff.active_at)}:`;
    notes.push(title, ...(await describeWork(handoff, leftBy(handoff), project)));
  }
  const lead = `Earlier sessions${branch ? ` on ${branch}` : ''}, newest first. This is history, not a request. In full: ${show('ID')}`;
  return notes.length > 0 ? [...answers, context([lead, ...notes].join('\n'))] : answers;
}

/** The ended sessions of a branch, what each left, and the one to offer. `hookline status` shows that one too. */
export async function surveyWork(project: Project, branch: string | null, oldest: number, live: string[]) {
  const recent = latestHandoffs(project, 20, oldest, (handoff) => handoff.branch === branch);
  const ended = recent.filter(({ dismissed, session_id }) => !dismissed && !live.includes(session_id));
  const dirty = new Set(ended.some(({ files }) => files.length) ? await uncommittedFiles(project.root) : []);
  const isFeature = ended.length > 0 && (await isFeatureBranch(project.root, branch));
  const leftBy = (handoff: Handoff): Left =>
    whatIsLeft(handoff, recent.slice(0, recent.indexOf(handoff)), dirty, isFeature);
  return { ended, isFeature, leftBy, offered: ended.find((handoff) => isUnfinished(handoff, leftBy(handoff))) };
}

/** The sessions of a branch that everyone works on have little to do with each other. */
async function isFeatureBranch(root: string, branch: string | null): Promise<boolean> {
  if (!branch || ['HEAD', 'main', 'master', 'trunk', 'develop', 'development', 'dev'].includes(branch)) return false;
  return (await git(root, ['symbolic-ref', '--quiet', '--short', 'refs/remotes/origin/HEAD'])) !== `origin/${branch}`;
}

interface Left {
  tasks: string[];
  failing: Command[];
  uncommitted: string[];
  /** A later session has carried the same work on. */
  isTakenOver: boolean;
}

/** A task list that the model has not touched for this many requests is one that it has forgotten to close. */
const STALE_AFTER_REQUESTS = 10;

/**
 * A model that stops on purpose closes the task in hand, or says what comes next. One that wraps up near the end of its
 * list with a task still in progress has only failed to tick it off.
 */
function isListForgotten({ tasks, tasksIdleFor = 0, endedInReply, next }: Handoff): boolean {
  if (tasksIdleFor >= STALE_AFTER_REQUESTS) return true;
  const open = openTasks(tasks);
  const isNearEnd = open.length <= Math.max(1, tasks.length / 3);
  return isNearEnd && open.some(({ status }) => status === 'in_progress') && Boolean(endedInReply) && !next;
}

/** A later session that ran a check has the newer result, and one that edited a file answers for it. */
function whatIsLeft(handoff: Handoff, later: Handoff[], dirty: Set<string>, isFeature: boolean): Left {
  const paths = pathsOf(handoff);
  const editedSince = new Set(later.flatMap(pathsOf));
  // A feature branch is one piece of work, whichever of its files are changed.
  const isFinishedBy = (other: Handoff): boolean =>
    endsVerified(other) && pathsOf(other).some((path) => isCode(path) && (isFeature || paths.includes(path)));
  const isAllEdited = paths.length > 0 && paths.every((path) => editedSince.has(path));
  // An edit to the same file may be about something else, so only a new run of a failing check answers for it.
  const answers = later.flatMap(({ commands }) => commands).filter(({ ok }) => ok || isAllEdited);
  const failing = failingChecks(handoff.commands).filter(
    (check) => !check.isInDoubt && !answers.some((run) => reran(run, check)),
  );
  const tasks = isAllEdited || isListForgotten(handoff) ? [] : openTasks(handoff.tasks);
  return {
    tasks: tasks.map(({ subject }) => oneLine(subject, 100)),
    failing,
    uncommitted: paths.filter((path) => dirty.has(path) && !editedSince.has(path)),
    isTakenOver: isAllEdited ? failing.length === 0 : later.some(isFinishedBy),
  };
}

/** Work that passed its checks, or that the model handed back with no next step, is finished even if uncommitted. */
function isUnfinished(handoff: Handoff, { tasks, failing, uncommitted, isTakenOver }: Left): boolean {
  if (isTakenOver) return false;
  if (tasks.length > 0 || failing.length > 0) return true;
  if (endsVerified(handoff)) return false;
  if (uncommitted.length > 0) return !handoff.endedInReply || namesNextStep(handoff) || announcesStep(handoff);
  return namesNextStep(handoff) && handoff.files.length > 0 && handoff.commits.length === 0;
}

/** "Next step: …" does. A closing question such as "Want me to commit?" follows finished work as often as not. */
const namesNextStep = ({ next = '' }: Handoff): boolean => /^(?:the )?(?:next|remaining|still|left)\b/i.test(next);

/** "Now let me…", and then nothing. */
const announcesStep = ({ next = '' }: Handoff): boolean => next !== '' && !next.endsWith('?');

/** What a session did and left, a line for each fact. */
async function describeWork(handoff: Handoff, left: Left, project: Project): Promise<string[]> {
  const { commits, next } = handoff;
  const { tasks, uncommitted, isTakenOver } = left;
  const goal = goalOf(handoff);
  const request = handoff.requests.at(-1);
  const committed = pathsOf(handoff).filter((path) => !uncommitted.includes(path));
  const earlier = handoff.continues ? 'Request of the work that it may continue' : 'First request';
  return [
    `- Goal: ${abridge(oneLine(goal), 400)}`,
    request && request !== goal && subjectCount(request) > 0 && `- Last request: ${abridge(oneLine(request), 200)}`,
    goal !== handoff.goal && `- ${earlier}: ${abridge(oneLine(handoff.goal), 200)}`,
    next && !isTakenOver && `- The model's own last word on what comes next: "${oneLine(next, 300)}"`,
    tasks.length > 0 && !isTakenOver && `- Open tasks: ${someOf(tasks, 5)}`,
    ...(await withoutDeniedOutput(left.failing, project)).map(failure),
    uncommitted.length > 0 && `- Edits still uncommitted: ${someOf(uncommitted, 8)}`,
    committed.length > 0 && `- ${uncommitted.length ? 'Also changed' : 'Changed'}: ${someOf(committed, 6)}`,
    commits.length > 0 && `- Committed: ${someOf(commits.map((commit) => `"${oneLine(commit, 60)}"`).reverse(), 2)}`,
    endsVerified(handoff) && '- Its last check passed.',
  ].flatMap((line) => line || []);
}

async function offer(session: Session, handoff: Handoff, left: Left, show: ShowCommand): Promise<Answer[]> {
  const { active_at, branch, commit, session_id } = handoff;
  markOffered(session, session_id);
  const lines = [
    `Unfinished work from an earlier session (${ago(active_at)}${branch ? `, on ${branch}` : ''}). This is history: take it up only if the user asks.`,
    ...(await describeWork(handoff, left, session.project)),
    ...(branch ? [`- In git since: ${await changesSince(session, commit)}`] : []),
    `In full: ${show(session_id)}`,
  ];
  const what = `"${oneLine(goalOf(handoff), 70)}" (${whyUnfinished(left)})`;
  return [
    context(lines.join('\n')),
    notice(`Unfinished work from ${ago(active_at)}: ${what}. Ask to continue it, or ignore this.`),
  ];
}

export function whyUnfinished({ tasks, failing, uncommitted }: Left): string {
  const counts = [
    tasks.length > 0 && plural(tasks.length, 'open task'),
    failing.length > 0 && plural(failing.length, 'failing check'),
    uncommitted.length > 0 && plural(uncommitted.length, 'uncommitted file'),
  ];
  return counts.filter(Boolean).join(', ') || 'a next step';
}

const goalOf = ({ current, goal }: Handoff): string => current || goal;

/** Newest first. */
const pathsOf = ({ files }: Handoff): string[] => files.map(({ path }) => path).reverse();

function failure({ command, failing = [], assertion }: Command): string {
  const names = failing.map((name) => oneLine(name, 100));
  const line = `- Failed when last run: \`${oneLine(command, 200)}\`${names.length ? ` (${someOf(names, 5)})` : ''}`;
  return assertion ? `${line}\n  First assertion: ${oneLine(assertion, 200)}` : line;
}

async function changesSince(session: Session, commit: string | null): Promise<string> {
  if (((await headOf(session))?.commit ?? null) === commit) return 'no new commits';
  const commits = (await commitsSince(session.project.root, commit))?.map((line) => `"${oneLine(line, 80)}"`);
  return commits?.length ? `${plural(commits.length, 'commit')} (${someOf(commits, 4)})` : 'the history was rewritten';
}

/** The newest unfinished ledger and the newest written handoff. They are only ever read. */
async function ledgers(project: Project, oldest: number): Promise<Answer[]> {
  const within = (folder: string, pattern: RegExp): string[] =>
    listFolder(join(project.root, folder)).flatMap((name) => (pattern.test(name) ? `${folder}/${name}` : []));
  const topics = within('thoughts/shared/handoffs', /^[^.]/);
  const ofLedgers = within('thoughts/ledgers', /^CONTINUITY_.*\.md$/i).map((path) => [path]);
  const ofHandoffs = topics.map((topic) => within(topic, /\.(md|ya?ml)$/i));
  return (await Promise.all([ofLedgers, ofHandoffs].map((groups) => newestUnfinished(project, groups, oldest)))).flat();
}

/** Each group is one piece of work, and its newest file says how that work stands. */
async function newestUnfinished(project: Project, groups: string[][], oldest: number): Promise<Answer[]> {
  if (groups.length === 0) return [];
  const { root } = project;
  const denies = await openGate(project);
  const problems: Answer[] = [];
  const read = (path: string): { path: string; time: number; text: string }[] => {
    if (denies('Read', path)) return [];
    try {
      const time = statSync(withinRepository(root, join(root, path))).mtimeMs;
      return time < oldest
        ? []
        : [{ path, time, text: readText(join(root, path))?.replace(/\r\n?/g, '\n').trim() ?? '' }];
    } catch (error) {
      problems.push(notice(`Hookline could not load ${path}: ${errorMessage(error)}`));
      return [];
    }
  };
  // What a tool wrote by itself never displaces what a person wrote.
  const isAutomatic = (text: string): number => Number(/^type:\s*["']?auto-handoff/im.test(text));
  const byPreference = (a: { path: string; time: number; text: string }, b: typeof a): number =>
    isAutomatic(a.text) - isAutomatic(b.text) || b.time - a.time || b.path.localeCompare(a.path);
  const candidates = groups.flatMap((group) => group.flatMap(read).sort(byPreference).slice(0, 1)).sort(byPreference);

  for (const { path, time, text } of candidates.filter(({ text }) => text && !isFinished(text)).slice(0, 5)) {
    const written = Math.min(time, await committedAt(root, path));
    if (written < oldest) continue;
    const lead = `# Notes from ${path} (written ${ago(written)})\n`;
    return [...problems, context((room) => lead + fitLedger(text, path, room - lead.length))];
  }
  return problems;
}

/** A clone or checkout makes old files look new, so an unmodified file is as old as its last commit. */
async function committedAt(root: string, path: string): Promise<number> {
  const ask = (...args: string[]) => git(root, ['--literal-pathspecs', ...args, '--', path]);
  const isCommitted = (await ask('ls-files')) && !(await ask('status', '--porcelain'));
  return (isCommitted && Number(await ask('log', '-1', '--format=%ct')) * 1000) || Number.POSITIVE_INFINITY;
}

/** Goes by the first status, which is the file's own. "Completed phase 1 of 3" is not finished. */
function isFinished(text: string): boolean {
  const status = /^(?:#+ |- )?\**status\**[ \t]*(?::\**|\n)\s*(.*)/im.exec(text.slice(0, 2000))?.[1] ?? '';
  return /^\P{L}*(completed?|done|finished|resolved|closed|archived|abandoned)\P{L}*$/iu.test(status);
}

/** A part starts at a heading, a YAML key, a bold label, or a line that names the step in hand. */
const PART_START = /\n(?=##? |\w[\w ]*:|\*\*|[ \t>*+-]*(?:\[→\]|(?:next|now)\**:))/i;
const URGENT_TITLE = /^.*(?:\b(?:next|now|block(?:ers?|ed)|in.progress|current|resume|goals?|objective|state)\b|→)/i;
/** An urgent part gets this many times the room of another. */
const URGENT_WEIGHT = 8;
const MIN_PART_CHARS = 80;

/** Shortens every part until the whole fits. It reads lines, so YAML that no parser would take is fine. */
function fitLedger(text: string, path: string, room: number): string {
  if (text.length <= room) return text;
  const note = `\n(Shortened to fit. Read ${path} for the rest.)`;
  const parts = text.split(PART_START);
  let shown = text;
  for (let share = room; shown.length + note.length > room && share > MIN_PART_CHARS; share *= 0.8) {
    const shortened = parts.flatMap((part) => {
      const chars = Math.floor(URGENT_TITLE.test(part) ? share : share / URGENT_WEIGHT);
      return chars < MIN_PART_CHARS ? [] : abridge(part, chars);
    });
    shown = shortened.join('\n') || shown;
  }
  return abridge(shown, room - note.length) + note;
}
