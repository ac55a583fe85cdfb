#!/usr/bin/env -S npx tsx
/** Starts, pauses and ends Ralph runs, and keeps the main thread delegating until the list is done. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  type Answer,
  block,
  commandLine,
  context,
  defineHook,
  editText,
  errorMessage,
  isInside,
  isMasked,
  keepGoing,
  leadsOut,
  notice,
  type Project,
  plural,
  projectPath,
  redact,
  type Session,
  shortHash,
  someOf,
  whereIs,
  withinRepository,
} from 'hookline';
import { approvedPlan } from 'hookline/client';
import { openGate } from 'hookline/permissions';
import { planAsList, planTitle } from 'hookline/plans';
import {
  activeRun,
  argumentsIn,
  asTasks,
  atStop,
  briefing,
  changeRun,
  checkList,
  createRun,
  currentRuns,
  deadlineOf,
  decisionLines,
  dropPlan,
  finishInterrupted,
  goOnAfterMove,
  hasLiveOwner,
  limitText,
  needsDecision,
  nextStep,
  notePlan,
  openRuns,
  ownRun,
  parseRequest,
  pendingPlan,
  prepareCommits,
  progressLine,
  type Request,
  type Run,
  readList,
  removeSpentWorktrees,
  restartCommand,
  running,
  runsToReview,
  stopRun,
  summary,
  type TaskList,
  takeOver,
  testCommandIn,
  USAGE,
  warningLines,
} from 'hookline/ralph';
import { typedText } from 'hookline/transcript';
import * as z from 'zod/mini';

/** A task is blocked after this many failed attempts. */
const MAX_ATTEMPTS = 3;
/** A run ends after this many turns in a row with no delegation. */
const MAX_IDLE_STOPS = 3;
/** The client wraps its own notices in a tag, and adds new kinds over time. */
const TAGGED_NOTICE = /^<[a-z][\s\S]*(<\/[\w:-]+|\/)>$/i;

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  options: {
    /** The subject of a task's commit. `{id}` and `{title}` stand for the task's. */
    commitMessage: z._default(z.string().check(z.trim(), z.minLength(1)), '{title}'),
  },
  runsAfter: { Stop: ['ralph-monitor', 'ralph-task-monitor', 'ralph-watchdog'] },
  needs: [
    'ralph-monitor',
    'ralph-task-monitor',
    'ralph-watchdog',
    'ralph-delegation-enforcer',
    'ralph-progress-inject',
    'ralph-retry-reminder',
    'session-start-recovery',
  ],
  timeoutSeconds: 60,
  slashCommands: {
    ralph: `---
description: Work through a task list with subagents, until each task's check passes
argument-hint: '[FILE] [--check "CMD" | --no-check] [--commit] [--branch NAME] [--max-iterations N] [--time-limit 8h] | status | stop'
disable-model-invocation: true
---
You manage a Ralph run: subagents do the work, and you delegate it. Follow the Ralph instructions that came with this
prompt. If there are none, tell the user that the ralph-loop hook is not running, and do nothing else.
`,
  },

  async UserPromptSubmit(event, { session, options }) {
    // Task notifications, agents' messages and scheduled wake-ups are not the user.
    const typed = /^(user|sdk)$/.test(event.source ?? 'user') ? typedText(event.prompt) : '';
    const command = argumentsIn(typed);
    // Blocking the prompt shows the user our answer without a turn of the model.
    if (command !== undefined) {
      const answers = obey(command, session, event.cwd, options.commitMessage);
      return answers.catch((error) => block(`Ralph did not start. ${errorMessage(error)}`));
    }
    notePlan(session, approvedPlan(event));
    const run = ownRun(session);
    if (!run || (run.status === 'paused' && !run.error)) return;
    if (!typed || TAGGED_NOTICE.test(typed) || run.scheduled?.includes(markOf(event.prompt))) {
      // The client is trying the API again by itself, so the run does too.
      if (run.error) changeRun(session, (run) => Object.assign(run, { status: 'active', error: undefined }));
      return;
    }
    pause(session);
    return [
      notice(
        `Ralph is paused${run.error ? `: an API error (${run.error}) ended its turn` : ''}. Type /ralph to go on.`,
      ),
      context('The Ralph run is paused and its rules are lifted. Answer the user as usual.'),
    ];
  },

  async PostToolUse(event, { session }) {
    notePlan(session, approvedPlan(event));
    return takeWrittenList(session);
  },

  async Stop({ session_crons = [] }, { session }) {
    const seen = activeRun(session);
    if (!seen) return;
    const started = await takeWrittenList(session);
    const claims = claimsIn(await listNow(session, seen), seen);
    const scheduled = session_crons.map(({ prompt }) => markOf(prompt));
    const stop = (run: Run) => ({
      run: Object.assign(run, { claims, scheduled }),
      verdict: atStop(run, MAX_IDLE_STOPS),
    });
    const { run, verdict } = changeRun(session, stop) ?? {};
    if (!run || verdict === 'wait') return;
    if (verdict === 'ask') return [started, keepGoing(`${progressLine(run)}.\n${nextStep(run)}`)];
    await removeSpentWorktrees(session, run);
    return notice(`${summary(run)}${claimsNote(run, claims)}`);
  },

  // No Stop follows an API error. Only a terminal with notifications shows this notice, so the next prompt tells it too.
  StopFailure({ error, agent_id }, { session }) {
    if (agent_id || !activeRun(session)) return;
    pause(session, error || 'unknown');
    return notice(`Ralph is paused by an API error (${error || 'unknown'}). To go on: /ralph`);
  },
});

/** A scheduled prompt looks typed, but the Stop before it lists the start of its text. */
const markOf = (prompt: string): string => shortHash(prompt.trim().slice(0, 500));

function pause(session: Session, error?: string): void {
  changeRun(session, (run) => Object.assign(run, { status: 'paused', error, prompted: false, idle_stops: 0 }));
}

/** The open runs of the project, as one session sees them. */
interface Runs {
  own?: Run;
  /** Those of other sessions that are still there, and of those that are gone. */
  live: Run[];
  abandoned: Run[];
}

async function obey(text: string, session: Session, cwd: string, commit_message: string): Promise<Answer[]> {
  const request = { ...(await parseRequest(text)), commit_message, max_attempts: MAX_ATTEMPTS };
  if (isMasked(request.check)) throw new Error('The check has a masked secret. Type it as it was.');
  const runs = await runsSeenBy(session);
  if (request.word === 'status') return [block(statusOf(session, runs))];
  if (request.word === 'stop') return [block(await stopRunOrPlan(session, runs))];

  const plan = pendingPlan(session).read();
  const isPlanNext = plan.text && (!runs.own || plan.approved_at > runs.own.updated_at);
  if (request.word || isPlanNext) return startRun(session, request, runs, cwd);
  const earlier = runs.own ?? runs.abandoned[0];
  if (earlier) return resume(session, earlier, request);
  if (runs.live.length)
    throw new Error(`The run here belongs to another live session. ${ifGone(session, runs.live)}Use ${USAGE}.`);
  const review = `To go on with the last run, decide on its tasks: ${commandLine(session.project.root, 'ralph review')}`;
  if (currentRuns(session.project)[0]?.tasks.some(needsDecision)) throw new Error(review);
  throw new Error(`There is no run to resume and no approved plan. Use ${USAGE}.`);
}

/** Only the user can know whether a session that we cannot see has ended. */
function ifGone({ project }: Session, live: Run[]): string {
  if (!live.some(({ client }) => whereIs(client) === 'unseen')) return '';
  return `It is in another container or machine. If it has ended, run ${commandLine(project.root, 'ralph stop')} first. `;
}

async function runsSeenBy(session: Session): Promise<Runs> {
  const runs: Runs = { own: ownRun(session), live: [], abandoned: [] };
  for (const run of openRuns(session.project).filter((run) => run.session !== session.id))
    runs[(await hasLiveOwner(run)) ? 'live' : 'abandoned'].push(run);
  return runs;
}

function statusOf({ project }: Session, { own, abandoned }: Runs): string {
  const run = own ?? currentRuns(project)[0];
  return run ? summary(run, run.session !== abandoned[0]?.session) : 'There has been no Ralph run in this project.';
}

async function stopRunOrPlan(session: Session, { own, abandoned }: Runs): Promise<string> {
  const hadPlan = dropPlan(session);
  const target = own ?? (hadPlan ? undefined : abandoned[0]);
  const stopped = target && (await stopRun({ ...session, id: target.session }));
  if (stopped) return summary(stopped);
  return hadPlan ? 'The plan will not be run by Ralph, and edits are free.' : 'This session has no Ralph run.';
}

/** Starts on the file that the request names, else on the plan. */
async function startRun(session: Session, request: Request, runs: Runs, cwd: string): Promise<Answer[]> {
  const { project } = session;
  const { own, live, abandoned } = runs;
  const { word, isUnchecked, ...settings } = request;
  if (own && running(own).length)
    throw new Error('A worker of the current run is still at work. Wait for it, or type /ralph stop.');

  const [file, hasTasks] = word ? [locate(word, project.root, cwd), true] : await savePlan(session);
  if (live.some((run) => run.file === file))
    throw new Error(`Another live session is running ${file}. ${ifGone(session, live)}`.trim());
  await refuseIfDenied(project, file);
  // Finishing a run that was killed may tick a box, so that comes before the list is read.
  const replaced = [own ?? [], abandoned.filter((run) => run.file === file)].flat();
  for (const run of replaced) await finishInterrupted({ ...session, id: run.session });
  const read = async () => (hasTasks ? listToRun(project, file) : undefined);
  let list = await read();
  const default_check = isUnchecked ? null : defaultCheck(project, request, list);
  await refuseIfDenied(project, file, [{ id: 'the run', check: default_check }]);
  const branch = request.commit ? (request.branch ?? list?.branchName) : undefined;
  if (request.commit) list = (await prepareCommits(project.root, branch, read)) ?? list;

  for (const run of replaced) await stopRun({ ...session, id: run.session });
  const tasks = asTasks(list?.tasks ?? [], runsToReview(project).find((run) => run.file === file)?.tasks);
  const warnings = list?.warnings.map((warning) => redact(warning));
  const run = await createRun(session, { ...settings, file, tasks, default_check, branch, warnings });
  dropPlan(session);
  return announce(session, 'started', run);
}

/** For the tasks that have no check of their own. */
function defaultCheck({ root }: Project, request: Request, list: TaskList | undefined): string | undefined {
  const isCovered = request.check || list?.tasks.every(({ check, state }) => check || state === 'done');
  return isCovered ? undefined : redact(list?.verification ?? testCommandIn(root) ?? '') || undefined;
}

/** Ralph reads and ticks the list, and runs checks with no permission prompt. */
async function refuseIfDenied(
  project: Project,
  file: string,
  tasks: { id: string; check?: string | null }[] = [],
): Promise<void> {
  const ruleAgainst = await openGate(project);
  const fileRule = ruleAgainst('Edit', file);
  if (fileRule) throw new Error(`A permission rule denies ${file}: ${fileRule}`);
  for (const { id, check } of tasks) {
    const rule = check && ruleAgainst('Bash', check);
    if (rule) throw new Error(`A permission rule denies the check of ${id}, \`${redact(check)}\`: ${rule}`);
  }
}

async function listToRun(project: Project, file: string): Promise<TaskList> {
  const list = await readList(project.root, file);
  const open = list.tasks.filter(({ state }) => state === 'open');
  await refuseIfDenied(project, file, open);
  if (open.length > 0) return list;
  throw new Error([`Every task to run in ${file} is already ticked.`, ...list.warnings].join(' '));
}

async function resume(session: Session, earlier: Run, request: Request): Promise<Answer[]> {
  const { check, isUnchecked, commit = earlier.commit, commit_message, branch = earlier.branch } = request;
  const { max_iterations = earlier.max_iterations, max_minutes = earlier.max_minutes } = request;
  // A record is no reason to write outside the project. The user's own naming of the file is.
  const { root } = session.project;
  const list = resolve(root, earlier.file);
  if (earlier.session !== session.id && (!isInside(root, list) || leadsOut(root, list)))
    throw new Error(`The interrupted run's list is outside the project. To go on with it: ${restartCommand(earlier)}`);
  const isOtherCheck = check
    ? redact(check) !== earlier.check
    : isUnchecked && (earlier.check || earlier.default_check);
  if (isOtherCheck || commit !== earlier.commit || branch !== earlier.branch) {
    const wanted = { ...earlier, commit, branch, ...(isOtherCheck && { check, default_check: null }) };
    throw new Error(
      `A run's checks, --commit and --branch are fixed. To change them, start afresh: ${restartCommand(wanted)}`,
    );
  }
  const open = earlier.tasks.filter(({ status }) => status === 'open');
  await refuseIfDenied(session.project, earlier.file, [...open, { id: 'the run', check: earlier.default_check }]);
  await takeOver(session, earlier);
  const resumed = { status: 'active', error: undefined, halted: undefined, ended_at: undefined, announced: undefined };
  const limits = { max_iterations, max_minutes, deadline: deadlineOf({ max_minutes }) };
  const untold = earlier.untold?.filter((text) => !earlier.halted || !text.endsWith(earlier.halted));
  changeRun(session, (run) => Object.assign(run, resumed, limits, { commit_message, untold }));
  const told = earlier.halted ? await goOnAfterMove(session) : [];
  const run = ownRun(session);
  if (!run) throw new Error('Another session has just taken the run.');
  if (run.halted) return [block(told.join('\n'))];
  const listed = await listNow(session, run);
  const notes = claimsNote(run, claimsIn(listed, run)) + additionsNote(listed, run);
  return announce(session, 'resumed', run, [notes, ...told].join('\n'));
}

/** Nothing if the list has gone, or is half written. */
const listNow = ({ project }: Session, { file }: Run): Promise<TaskList | undefined> =>
  readList(project.root, file).catch(() => undefined);

/** A run reads its list once. */
function additionsNote(list: TaskList | undefined, run: Run): string {
  const known = new Set(run.tasks.map(({ key }) => list?.find(key)));
  const count = list?.tasks.filter((task) => task.state === 'open' && !known.has(task)).length;
  return count ? `\nThe list has gained ${plural(count, 'task')}. To run all of it: ${restartCommand(run)}` : '';
}

async function announce({ project }: Session, verb: string, run: Run, more = ''): Promise<Answer[]> {
  const open = plural(run.tasks.filter(({ status }) => status === 'open').length, 'open task');
  const commits = run.commit ? [`Each completed task is committed${run.branch ? ` on ${run.branch}` : ''}.`] : [];
  const notes = [checkList(run), ...commits, ...decisionLines(run), ...warningLines(run)].join('\n');
  return [
    notice(
      `Ralph ${verb} on ${run.file}: ${run.tasks.length ? open : 'the model will write the list'}, at most ${limitText(run)}.\n${notes}${more}`,
    ),
    context(`A Ralph run has ${verb} on ${run.file}.\n${await briefing(project.root, run)}`),
  ];
}

/** Boxes that were ticked by anyone but us. */
function claimsIn(list: TaskList | undefined, run: Run): string[] {
  return run.tasks.flatMap(({ key, status }) => (status !== 'done' && list?.find(key)?.state === 'done' ? key : []));
}

function claimsNote(run: Run, keys: string[]): string {
  const ids = run.tasks.filter(({ key }) => keys.includes(key)).map(({ id }) => id);
  return ids.length ? `\nTicked in the file but not checked: ${someOf(ids, 10)}. A fresh run takes them as done.` : '';
}

/** The client's file completion puts an @ in front, and the model may have changed directory. */
function locate(word: string, root: string, cwd: string): string {
  const names = [word, word.replace(/^@/, '').replaceAll('\\', '/')];
  const places = names.flatMap((name) => [resolve(root, name), resolve(root, cwd, name)]);
  return projectPath(root, places.find(existsSync) ?? word);
}

/** Gives a new file under tasks/, with the plan's secrets masked. If the plan has no steps, the model adds them. */
async function savePlan(session: Session): Promise<[file: string, hasTasks: boolean]> {
  const { root } = session.project;
  const plan = redact(pendingPlan(session).read().text);
  const title = planTitle(plan.replaceAll('[REDACTED]', '')).toLowerCase();
  const slug = (title.match(/[\p{L}\p{N}]+/gu) ?? ['plan']).slice(0, 8).join('-').slice(0, 60);
  let file = `tasks/${slug}.md`;
  for (let copy = 2; existsSync(join(root, file)); copy++) file = `tasks/${slug}-${copy}.md`;
  await refuseIfDenied(session.project, file);
  const list = await planAsList(plan);
  editText(withinRepository(root, join(root, file)), (text) => text || list || `${plan.trim()}\n`);
  return [file, Boolean(list)];
}

/** Loads the list that the model was asked to write. The user never saw its checks, so they are left out. */
async function takeWrittenList(session: Session): Promise<Answer | undefined> {
  const waiting = activeRun(session);
  if (waiting?.tasks.length !== 0) return undefined;
  const list = await listNow(session, waiting);
  if (!list) return undefined;
  const tasks = asTasks(list.tasks.map((task) => ({ ...task, check: undefined, state: 'open' })));
  changeRun(session, (run) => run.tasks.length || Object.assign(run, { tasks, prompted: false, idle_stops: 0 }));
  return notice(`Ralph took ${plural(tasks.length, 'task')} from ${waiting.file}.`);
}
