#!/usr/bin/env -S npx tsx
/** Gives work back after a compaction, a /clear or a restart: from saved handoffs, and from ledgers that people write. */
import { statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { describeHandoff, type Handoff, latestHandoffs, readHandoff } from '../lib/features/handoff/index.ts';
import { closeDeadSessions } from '../lib/features/registry/index.ts';
import { covers, failingChecks, openTasks } from '../lib/features/transcript/index.ts';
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
} from '../lib/index.ts';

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

    let handoff: Answer | undefined;
    if (source === 'compact') handoff = ownHandoff(session, show);
    else if (source === 'clear') handoff = pointerToCleared(project, show);
    else handoff = await unfinishedWork(session, oldest, show);
    return [handoff, ...(options.ledgers ? await ledgers(project.root, oldest) : [])];
  },
});

type ShowCommand = (id: string) => string;

function ownHandoff({ project, id }: Session, show: ShowCommand): Answer | undefined {
  const handoff = readHandoff(project, id);
  const lead = `# This session before the compaction\nRecorded from its transcript. In full: ${show(id)}\n\n`;
  return handoff && context((room) => lead + describeHandoff(handoff, room - lead.length));
}

/** The user asked for a clean slate, so the work is named and not loaded. */
function pointerToCleared(project: Project, show: ShowCommand): Answer | undefined {
  const justCleared = latestHandoffs(project, 10).filter(
    ({ trigger, active_at }) => trigger === 'clear' && Date.now() - Date.parse(active_at) < 120_000,
  );
  const handoff = justCleared.find(({ client_pid }) => client_pid === clientPid()) ?? justCleared[0];
  return (
    handoff && context(`The work from before /clear is saved. If the user asks for it: ${show(handoff.session_id)}`)
  );
}

async function unfinishedWork(session: Session, oldest: number, show: ShowCommand): Promise<Answer | undefined> {
  const { project } = session;
  // A killed session has a handoff only once it is closed. session-register reports it if the registry fails.
  const live = await closeDeadSessions(session).then(
    (others) => others.live.map(({ id }) => id),
    (): string[] => [],
  );
  const branch = (await headOf(session))?.branch ?? null;
  const recent = latestHandoffs(project, 20, oldest, (handoff) => handoff.branch === branch);
  const dirty = new Set(recent.some(({ files }) => files.length) ? await uncommittedFiles(project.root) : []);

  for (const [index, handoff] of recent.entries()) {
    if (handoff.dismissed || live.includes(handoff.session_id)) continue;
    const evidence = signsOfUnfinishedWork(handoff, recent.slice(0, index), dirty);
    if (evidence.length === 0) continue;
    const request = handoff.requests.at(-1);
    const lines = [
      `Unfinished work from an earlier session (${ago(handoff.active_at)}${branch ? `, on ${branch}` : ''}). This is history: take it up only if the user asks.`,
      `- Goal: ${abridge(oneLine(handoff.goal), 400)}`,
      request && `- Last request: ${abridge(oneLine(request), 200)}`,
      ...evidence,
      branch && `- In git since: ${await changesSince(session, handoff.commit)}`,
      `In full: ${show(handoff.session_id)}`,
    ];
    return context(lines.filter(Boolean).join('\n'));
  }
  return undefined;
}

/** A later session that edited all the same files has taken the work over, and one that ran a check has the newer result. */
function signsOfUnfinishedWork(handoff: Handoff, later: Handoff[], dirty: Set<string>): string[] {
  const paths = handoff.files.map(({ path }) => path).reverse();
  const editedSince = new Set(later.flatMap(({ files }) => files.map(({ path }) => path)));
  if (paths.length > 0 && paths.every((path) => editedSince.has(path))) return [];
  const passedSince = later.flatMap(({ commands }) => commands.filter(({ ok }) => ok));
  const failing = failingChecks(handoff.commands).filter(
    (check) => !passedSince.some(({ command }) => covers(command, check.command)),
  );
  const tasks = openTasks(handoff.tasks).map(({ subject }) => oneLine(subject, 100));
  const uncommitted = paths.filter((path) => dirty.has(path) && !editedSince.has(path));
  return [
    tasks.length > 0 && `- Open tasks: ${someOf(tasks, 5)}`,
    ...failing.map(({ command }) => `- Failed when last run: \`${oneLine(command, 200)}\``),
    uncommitted.length > 0 && `- Edits still uncommitted: ${someOf(uncommitted, 8)}`,
  ].filter((line) => line !== false);
}

async function changesSince(session: Session, commit: string | null): Promise<string> {
  if (((await headOf(session))?.commit ?? null) === commit) return 'no new commits';
  const commits = (await commitsSince(session.project.root, commit))?.map((line) => oneLine(line, 80));
  return commits?.length ? `${plural(commits.length, 'commit')} (${someOf(commits, 4)})` : 'the history was rewritten';
}

/** The newest unfinished ledger and the newest written handoff. They are only ever read. */
async function ledgers(root: string, oldest: number): Promise<Answer[]> {
  const within = (folder: string, pattern: RegExp): string[] =>
    listFolder(join(root, folder)).flatMap((name) => (pattern.test(name) ? `${folder}/${name}` : []));
  const topics = within('thoughts/shared/handoffs', /^[^.]/);
  const answers = await Promise.all([
    newestUnfinished(
      root,
      within('thoughts/ledgers', /^CONTINUITY_.*\.md$/i).map((path) => [path]),
      oldest,
    ),
    newestUnfinished(
      root,
      topics.map((topic) => within(topic, /\.(md|ya?ml)$/i)),
      oldest,
    ),
  ]);
  return answers.flat();
}

/** Each group is one piece of work, and its newest file says how that work stands. */
async function newestUnfinished(root: string, groups: string[][], oldest: number): Promise<Answer[]> {
  const problems: Answer[] = [];
  const read = (path: string): { path: string; time: number; text: string }[] => {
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

/** What a reader needs most comes first: a line is as urgent as its own label, else as its section's title. */
const URGENCY = [
  /\b(next|now|block(ers?|ed)|in.progress|current|resume)\b|→/i,
  /\b(goals?|objective)\b/i,
  /\b(state|decisions|constraints|questions|todo)\b/i,
];

const MOST_URGENT = 0;
const NOT_URGENT = URGENCY.length;

function urgencyOf(label = ''): number {
  const index = URGENCY.findIndex((pattern) => pattern.test(label));
  return index < 0 ? NOT_URGENT : index;
}

/** Sections take turns, so that a long one cannot crowd out the others. Each step of urgency is this many turns ahead. */
const HEAD_START = 8;
/** Room for the closing note without its path, and for the line break and `[…]` that may follow a line. */
const NOTE_CHARS = 80;
const GAP_CHARS = 5;

interface Section {
  /** The index of its title's line. */
  start: number;
  level: number;
  urgency: number;
  turnsTaken: number;
}

interface LedgerLine {
  text: string;
  index: number;
  sectionStart: number;
  /** It gets only the room that all other lines leave. */
  isFiller: boolean;
  turn: number;
}

/** Drops the least urgent lines until the rest fits. It reads lines, so YAML that no parser would take is fine. */
function fitLedger(text: string, path: string, room: number): string {
  if (text.length <= room) return text;
  const longestLine = Math.ceil(room / 4);
  const lines = ledgerLines(text, path).map((line) => ({ ...line, text: abridge(line.text, longestLine) }));
  const kept = linesThatFit(lines, room - path.length - NOTE_CHARS);
  const written = lines.filter((line) => line.text.trim());
  const omitted = plural(written.length - kept.size, 'line');
  return `${withGapsMarked(written, kept)}\n(Shortened to fit: ${omitted} omitted. Read ${path} for the rest.)`;
}

function ledgerLines(ledger: string, path: string): LedgerLine[] {
  const titlePattern = path.endsWith('.md') ? /^(#{1,6}) (.*)/ : /^()([\w -]+):/;
  const lines: LedgerLine[] = [];
  let section: Section = { start: 0, level: 0, urgency: NOT_URGENT, turnsTaken: 0 };
  let parents: Section[] = [];
  for (const [index, text] of ledger.split('\n').entries()) {
    const [, marks = '', title] = titlePattern.exec(text) ?? [];
    if (title !== undefined) {
      const level = marks.length;
      // A subheading is as urgent as the heading above it. The document's title passes nothing down.
      parents = [...parents, section].filter((above) => above.level > 1 && above.level < level);
      const urgency = Math.min(urgencyOf(title), ...parents.map((parent) => parent.urgency));
      section = { start: index, level, urgency, turnsTaken: 0 };
    }
    const line = { text, index, sectionStart: section.start };
    const ownUrgency = urgencyOf(labelOf(text));
    if (ownUrgency === MOST_URGENT) {
      lines.push({ ...line, isFiller: false, turn: 0 });
      continue;
    }
    const firstTurn = Math.min(ownUrgency, section.urgency) * HEAD_START;
    lines.push({ ...line, isFiller: section.urgency === NOT_URGENT, turn: firstTurn + section.turnsTaken });
    section.turnsTaken++;
  }
  return lines;
}

/** The `Next` of `- **Next**: …`, or the `[→]` that marks the step in hand. */
const labelOf = (line: string): string | undefined =>
  /^[\s>*+\d.-]*(?:\[[ x]\] )?\**(\[→\]|[\w -]{1,20}(?=\**:))/.exec(line)?.[1];

function byPriority(a: LedgerLine, b: LedgerLine): number {
  if (a.isFiller !== b.isFiller) return a.isFiller ? 1 : -1;
  if (a.turn !== b.turn) return a.turn - b.turn;
  return b.index - a.index;
}

/** Gives their indexes. A line is kept only together with its section's title. */
function linesThatFit(lines: LedgerLine[], room: number): Set<number> {
  const kept = new Set<number>();
  let left = room;
  for (const line of lines.toSorted(byPriority)) {
    const wanted = [...new Set([line.sectionStart, line.index])].filter((index) => !kept.has(index));
    const cost = wanted.reduce((sum, index) => sum + (lines[index]?.text.length ?? 0) + GAP_CHARS, 0);
    if (cost > left || !line.text.trim()) continue;
    left -= cost;
    for (const index of wanted) kept.add(index);
  }
  return kept;
}

function withGapsMarked(lines: LedgerLine[], kept: Set<number>): string {
  const shown: string[] = [];
  let followsKept = false;
  for (const { text, index } of lines) {
    if (kept.has(index)) shown.push(text);
    else if (followsKept) shown.push('[…]');
    followsKept = kept.has(index);
  }
  return shown.join('\n');
}
