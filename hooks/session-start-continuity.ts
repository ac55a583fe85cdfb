#!/usr/bin/env -S npx tsx
/** Tells the model of earlier work after a compaction, a /clear or a restart, and loads the ledgers that people write. */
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
  printable,
  readText,
  type Session,
  shortId,
  someOf,
  tail,
  uncommittedFiles,
  withinRepository,
} from 'hookline';
import {
  compactionOf,
  endsVerified,
  type Handoff,
  latestHandoffs,
  markOffered,
  readHandoff,
  saveHandoff,
  withoutDeniedOutput,
} from 'hookline/handoff';
import { openGate } from 'hookline/permissions';
import { closeDeadSessions } from 'hookline/registry';
import { type Command, failingChecks, isCode, openTasks, reran, subjectCount } from 'hookline/transcript';
import * as z from 'zod/mini';

/** The usual size of each part. All grow or shrink together to fit the room. */
const CHARS = { goal: 1500, firstRequest: 700, request: 500, plan: 2500, report: 800, output: 500, command: 250 };
const NAME_CHARS = 160;
const ITEMS = { tasks: 20, files: 30, commands: 100, tests: 8, commits: 6, agents: 8 };
/** A text is left out if this share of its pairs of neighbouring words is in the summary, so a paraphrase is not. */
const SAID_SHARE = 0.8;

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
    if (source === 'compact') work.push(await handBack(session, cwd));
    else if (source === 'clear') work.push(pointerToCleared(session, show));
    else work.push(...(await earlierWork(session, oldest, show)));
    return [...work, ...(options.ledgers ? await ledgers(project, oldest) : [])];
  },

  // A rewind just before /compact reaches the transcript only afterwards, so a handoff in doubt is held until now.
  async UserPromptSubmit({ cwd }, { session }) {
    if (compactionOf(session).read().stage !== 'held') return;
    await saveHandoff(session, 'compact');
    return handBack(session, cwd);
  },
});

/** The session's handoff, less what the summary says. It is held while the last request may be one that was undone. */
async function handBack(session: Session, cwd: string): Promise<Answer | undefined> {
  const { stage, mayFollowRewind, summary = '' } = compactionOf(session).read();
  const handoff = readHandoff(session.project, session.id);
  const rest = handoff && withoutSummarised(handoff, summary);
  const isLastUnsaid = rest?.requests.length && rest.requests.at(-1) === handoff?.requests.at(-1);
  const isHeld = stage === 'summarised' && mayFollowRewind && isLastUnsaid;
  if (stage)
    compactionOf(session).update(() => (isHeld ? { stage: 'held' } : { stage: undefined, summary: undefined }));
  if (!rest || isHeld) return undefined;

  rest.commands = await withoutDeniedOutput(rest.commands, session.project);
  const show = commandForModel(session, cwd || session.project.root, `handoff show ${session.id}`);
  const source = `Recorded from its transcript${summary && ', less what the summary says'}`;
  const lead = `# This session before the compaction\n${source}. In full: ${show}\n\n`;
  return context((room) => (lead + describeHandoff(rest, room - lead.length, handoff)).trimEnd());
}

function withoutSummarised(handoff: Handoff, summary: string): Handoff {
  const words = wordsOf(summary);
  const known = new Set([...words, ...pairsOf(words)]);
  const isNew = (text = ''): boolean => {
    const own = wordsOf(text);
    const parts = own.length > 1 ? pairsOf(own) : own;
    return parts.length === 0 || parts.filter((part) => known.has(part)).length < parts.length * SAID_SHARE;
  };
  const ifNew = (text = ''): string => (isNew(text) ? text : '');
  // Names differ in a word or two, so they count only whole.
  const spaced = ` ${words.join(' ')} `;
  const isNamed = (name: string): boolean => spaced.includes(` ${wordsOf(name).join(' ')} `);
  // That a summary names a command does not say that it failed.
  const isTold = ({ command, ok, failing = [] }: Command): boolean =>
    ok ? isNamed(command) : failing.length > 0 && failing.every(isNamed);

  return {
    ...handoff,
    goal: ifNew(handoff.goal),
    current: ifNew(handoff.current ?? handoff.goal),
    requests: handoff.requests.filter(isNew),
    next: ifNew(handoff.next),
    plan: ifNew(handoff.plan),
    tasks: handoff.tasks.filter(({ subject }) => !isNamed(subject)),
    files: handoff.files.filter(({ path }) => !isNamed(path)),
    commands: handoff.commands.filter((command) => !isTold(command)),
    commits: handoff.commits.filter((commit) => !isNamed(commit.replace(/^([0-9a-f]{7,}) .*/, '$1'))),
    agents: handoff.agents.filter(({ report }) => isNew(report)),
  };
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
const pairsOf = (words: string[]): string[] => words.slice(1).map((word, index) => `${words[index]} ${word}`);

/**
 * A handoff as Markdown of at most about `room` characters. Every part shrinks, so that none is lost whole.
 * If `handoff` is only a part of `whole`, the title of each list that lacks items says so.
 */
export function describeHandoff(handoff: Handoff, room = Number.POSITIVE_INFINITY, whole = handoff): string {
  let scale = Number.isFinite(room) ? 1.5 : 100;
  let text = describe(handoff, scale, whole);
  while (text.length > room && scale > 0.03) {
    scale *= 0.8;
    text = describe(handoff, scale, whole);
  }
  return text;
}

function describe(handoff: Handoff, scale: number, whole: Handoff): string {
  const { goal, current = goal, requests, next, plan, tasks, files, commands, commits, agents } = handoff;
  const size = (full: number): number => Math.ceil(full * scale);
  const short = (text: string, full: number): string => abridge(oneLine(text), Math.max(40, size(full)));
  const section = (title: string, lines: string[], full = lines.length): string => {
    const omitted = lines.length - Math.max(3, size(full));
    const shown = omitted > 0 ? [...lines.slice(0, -omitted), `- and ${omitted} more`] : lines;
    return lines.length ? `## ${title}\n${shown.join('\n')}` : '';
  };
  const ran = ({ command, ok, output = '', failing = [], assertion, isInDoubt, isPart, check }: Command): string => {
    const passed = isPart ? `${check ? `the ${check}` : 'one'} step passed in` : 'passed';
    const names = failing.map((name) => short(name, NAME_CHARS));
    const ending =
      !assertion && names.length === 0 && tail(oneLine(output.replace(/([-=_*~^])\1{3,}/g, '')), size(CHARS.output));
    return [
      `- ${ok ? passed : 'failed'}: \`${short(command, CHARS.command)}\``,
      isInDoubt && '  It was run again, with an unknown result.',
      names.length > 0 && `  failing tests: ${someOf(names, Math.max(3, size(ITEMS.tests)))}`,
      assertion && `  first assertion: ${short(assertion, CHARS.output)}`,
      ending && `  ended with: ${ending}`,
    ]
      .filter(Boolean)
      .join('\n');
  };
  const titleOf = (list: 'tasks' | 'files' | 'commands' | 'commits' | 'agents', title: string): string =>
    handoff[list].length < whole[list].length ? `Other ${title.toLowerCase()}` : title;
  const paths = files.map(({ path }) => oneLine(path)).reverse();
  const others = requests.filter((request) => request !== current);
  const inFull = (text: string, full: number): string[] =>
    text ? [abridge(printable(text), Math.max(200, size(full)))] : [];

  return [
    section("Current goal, in the user's words", inFull(current, CHARS.goal)),
    section("What comes next, in the model's own words (not the user's)", next ? [short(next, CHARS.request)] : []),
    section(
      'Latest other requests, newest first',
      others.map((request) => `- ${short(request, CHARS.request)}`).reverse(),
    ),
    section(
      handoff.continues ? 'Request of the earlier work that this may continue' : 'First request',
      goal === current ? [] : inFull(goal, CHARS.firstRequest),
    ),
    section('Approved plan', plan ? [abridge(printable(plan), size(CHARS.plan))] : []),
    section(
      titleOf('tasks', 'Open tasks'),
      openTasks(tasks).map((task) => `- [${task.status}] ${short(task.subject, NAME_CHARS)}`),
      ITEMS.tasks,
    ),
    section(
      titleOf('files', 'Files changed, newest first'),
      paths.length ? [someOf(paths, Math.max(3, size(ITEMS.files)))] : [],
    ),
    section(
      titleOf('commands', 'Commands already run, oldest first (history, not steps to repeat)'),
      commands.map(ran),
      ITEMS.commands,
    ),
    section(
      titleOf('commits', 'Commits already made'),
      commits.map((commit) => `- ${short(commit, NAME_CHARS)}`).reverse(),
      ITEMS.commits,
    ),
    section(
      titleOf('agents', "Agents' reports, newest first"),
      agents
        .map(
          ({ type, task, report }) =>
            `- ${type || 'agent'} (${short(task, NAME_CHARS)}): ${short(report ?? 'no report yet', CHARS.report)}`,
        )
        .reverse(),
      ITEMS.agents,
    ),
  ]
    .filter(Boolean)
    .join('\n\n');
}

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
    const title = `Session ${shortId(handoff.session_id)}, ${ago(handoff.active_at)}:`;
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
  // session-start-recovery speaks for a Ralph run, whose failed work may have left the tree.
  if (isTakenOver || /^\/(?:hookline:)?ralph\b/.test(goalOf(handoff))) return false;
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
    endsVerified(handoff) && left.failing.length === 0 && '- Its last check passed.',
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
