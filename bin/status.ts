import { Command } from 'commander';
import continuity, { surveyWork, whyUnfinished } from '../hooks/session-start-continuity.ts';
import { everyLearning, hasLearnings, withMemory } from '../lib/features/memory/index.ts';
import { allRecords } from '../lib/features/registry/index.ts';
import { gitHead } from '../lib/git.ts';
import { type Project, withEachStateDir } from '../lib/project.ts';
import type { Hook } from '../lib/runtime/hook.ts';
import { loadConfig, resolveOptions } from '../lib/runtime/options.ts';
import { ago, clip, compareTimes, DAY_MS, oneLine, shortId } from '../lib/text.ts';
import { describeSession, START_A_SESSION } from './support/cli/logs.ts';
import { commandToRun, print, printAdvice, printJson } from './support/cli/print.ts';
import { diagnose } from './support/doctor/diagnose.ts';
import { currentProject } from './support/install/target.ts';
import { statusLine } from './support/status/line.ts';
import { type RunStatus, runStatuses, undecidedCounts } from './support/status/runs.ts';

/** Each list is cut to this, so that the whole fits one screen. */
const MAX_ROWS = 3;
const LATELY_MS = 7 * DAY_MS;

export default new Command('status')
  .description('show what is going on in this project')
  .option('--line', "one line, for Claude Code's status line")
  .action(async ({ line, json }: { line?: boolean; json?: boolean }) => {
    if (line) return json ? printJson({ line: await statusLine() }) : print(await statusLine());
    const project = currentProject();
    const { findings, verdict } = await diagnose(project);
    const problems = findings.filter(({ level }) => level === 'error' || level === 'warning');
    // Data that cannot be read must not hide the problem that says why.
    const activity = await activityIn(project).catch((error) => {
      if (problems.length === 0) throw error;
      return { sessions: [], runs: [], unfinished: [], learned: [] };
    });
    if (json) return printJson({ ...activity, problems, verdict });

    const { sessions, runs, unfinished, learned } = activity;
    section('Sessions', sessions, sessionLines, 'sessions');
    section('Ralph', runs, runLines, 'ralph status');
    section('Unfinished work', unfinished, unfinishedLines, 'sessions');
    section('Learned lately', learned, ({ id, text }) => [fitted(`${id.slice(0, 8)}  ${oneLine(text)}`)], 'learnings');
    section('Problems', problems, ({ message }) => [message], 'doctor');
    if ([...Object.values(activity), problems].flat().length === 0) print(`Nothing is going on. ${START_A_SESSION}`);
    print(verdict);
  });

async function activityIn(project: Project) {
  // A killed session stays open until the next start saves its work.
  const open = allRecords(project).filter(({ ended_at }) => !ended_at);
  const sessions = await Promise.all(open.map((record) => describeSession(project, record.id, record)));
  sessions.sort((a, b) => compareTimes(b.started_at, a.started_at));
  const live = sessions.flatMap(({ id, state }) => (state === 'live' ? id : []));
  const all = hasLearnings(project) ? await withMemory(project, everyLearning) : [];
  const recent = all.filter(({ at }) => Date.now() - Date.parse(at) < LATELY_MS).reverse();
  const learned = recent.map(({ id, kind, text, at }) => ({ id, kind, text, at }));
  const runs = await runStatuses(project, withEachStateDir(project));
  return { sessions, runs, unfinished: await unfinishedWork(project, live), learned };
}

/** What the next session would be offered. The hook has the rules for that. */
async function unfinishedWork(project: Project, live: string[]) {
  const { options } = await resolveOptions(loadConfig(project), 'session-start-continuity', continuity as Hook);
  const oldest = Date.now() - Number(options.maxAgeDays) * DAY_MS;
  const { offered, leftBy } = await surveyWork(project, (await gitHead(project.root))?.branch ?? null, oldest, live);
  if (!offered) return [];
  const { session_id: id, active_at, current, goal } = offered;
  return [{ id, active_at, goal: current || goal, left: whyUnfinished(leftBy(offered)) }];
}

type Activity = Awaited<ReturnType<typeof activityIn>>;

function section<Item>(title: string, items: Item[], describe: (item: Item) => string[], fullList: string): void {
  if (items.length === 0) return;
  const lines = items.slice(0, MAX_ROWS).flatMap(describe);
  if (items.length > MAX_ROWS) lines.push(`${items.length - MAX_ROWS} more: ${commandToRun(fullList)}`);
  print(title);
  for (const line of lines)
    if (line === fitted(line)) print(`  ${line}`);
    else printAdvice(line, '  ');
  print('');
}

function sessionLines({ id, state, branch, started_at, goal }: Activity['sessions'][number]): string[] {
  return [
    fitted(`${shortId(id)}  ${oneLine(goal) || '(no request yet)'}`),
    fitted(`          ${state}${branch ? ` on ${branch}` : ''}, started ${ago(started_at)}`),
  ];
}

function runLines(run: RunStatus): string[] {
  const undecided = undecidedCounts(run);
  const counts = [`${run.done}/${run.total} done`, ...undecided].join(', ');
  const lines = [`${run.file}: ${counts} (${run.state === 'ended' ? `ended ${ago(run.updated_at)}` : run.state})`];
  if (undecided.length) lines.push(`To decide: ${commandToRun('ralph review')}`);
  if (run.state === 'paused' || run.state === 'interrupted') lines.push('To go on, type /ralph in Claude Code.');
  return lines;
}

function unfinishedLines({ id, active_at, goal, left }: Activity['unfinished'][number]): string[] {
  return [
    fitted(`${shortId(id)}  ${oneLine(goal)}`),
    fitted(`          ${ago(active_at)}: ${left}`),
    `In full: ${commandToRun(`handoff show ${shortId(id)}`)}`,
  ];
}

/** Cuts an indented line to the terminal's width. */
const fitted = (line: string): string => clip(line, (process.stdout.columns || 80) - 2);
