#!/usr/bin/env -S npx tsx
/** Starts, pauses and ends Ralph runs, and keeps the main thread delegating until the list is done. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  type Answer,
  block,
  clientProcess,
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
  deadlineOf,
  digestOf,
  dropPlan,
  endedRuns,
  finishInterrupted,
  hasKey,
  hasLiveOwner,
  limitText,
  newRun,
  nextStep,
  notePlan,
  openRuns,
  ownRun,
  type PendingPlan,
  parseRequest,
  pendingPlan,
  prepareCommits,
  progressLine,
  type Request,
  type Run,
  readList,
  readTaskList,
  removeSpentWorktrees,
  restartCommand,
  running,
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
    const claims = await claimsIn(session, seen);
    const scheduled = session_crons.map(({ prompt }) => markOf(prompt));
    const { run, verdict } =
      changeRun(session, (run) => ({ run: Object.assign(run, { claims, scheduled }), verdict: atStop(run) })) ?? {};
    if (!run || verdict === 'wait') return;
    if (verdict === 'ask') return [started, keepGoing(`${progressLine(run)}.\n${nextStep(run)}`)];
    await removeSpentWorktrees(session.project, run);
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
  others: Run[];
  /** Those of the others whose session is still there, and the first whose session is gone. */
  live: Run[];
  abandoned?: Run;
}

async function obey(text: string, session: Session, cwd: string, commit_message: string): Promise<Answer[]> {
  const request = { ...(await parseRequest(text)), commit_message };
  if (isMasked(request.check)) throw new Error('The check has a masked secret. Type it as it was.');
  const runs = await runsSeenBy(session);
  if (request.word === 'status') return [block(statusOf(session, runs))];
  if (request.word === 'stop') return [block(await stopRunOrPlan(session, runs))];

  const plan = pendingPlan(session).read();
  const isPlanNext = plan.text && (!runs.own || plan.approved_at > runs.own.updated_at);
  if (request.word || isPlanNext) return startRun(session, request, runs, plan, cwd);
  const earlier = runs.own ?? runs.abandoned;
  if (earlier) return resume(session, earlier, request);
  if (runs.live.length)
    throw new Error(`The run here belongs to another live session. ${ifGone(session, runs.live)}Use ${USAGE}.`);
  throw new Error(`There is no run to resume and no approved plan. Use ${USAGE}.`);
}

/** Only the user can know whether a session that we cannot see has ended. */
function ifGone({ project }: Session, live: Run[]): string {
  if (!live.some(({ client }) => whereIs(client) === 'unseen')) return '';
  return `It is in another container or machine. If it has ended, run ${commandLine(project.root, 'ralph stop')} first. `;
}

async function runsSeenBy(session: Session): Promise<Runs> {
  const own = ownRun(session);
  const others = openRuns(session.project).filter((run) => run.session !== session.id);
  const isLive = await Promise.all(others.map(hasLiveOwner));
  const live = others.filter((_, index) => isLive[index]);
  const abandoned = others.find((run) => !live.includes(run));
  return { own, others, live, abandoned };
}

function statusOf({ project }: Session, { own, others, live }: Runs): string {
  const run = own ?? others[0] ?? endedRuns(project)[0];
  return run ? summary(run, run === own || live.includes(run)) : 'There has been no Ralph run in this project.';
}

async function stopRunOrPlan(session: Session, { own, abandoned }: Runs): Promise<string> {
  const hadPlan = dropPlan(session);
  const target = own ?? (hadPlan ? undefined : abandoned);
  const stopped = target && (await stopRun({ ...session, id: target.session }));
  if (stopped) return summary(stopped);
  return hadPlan ? 'The plan will not be run by Ralph, and edits are free.' : 'This session has no Ralph run.';
}

/** Starts on the file that the request names, else on the plan. */
async function startRun(
  session: Session,
  request: Request,
  runs: Runs,
  plan: PendingPlan,
  cwd: string,
): Promise<Answer[]> {
  const { project } = session;
  const { own, others, live } = runs;
  if (own && running(own).length)
    throw new Error('A worker of the current run is still at work. Wait for it, or type /ralph stop.');

  const file = request.word ? locate(request.word, project.root, cwd) : await savePlan(session, redact(plan.text));
  if (live.some((run) => run.file === file))
    throw new Error(`Another live session is running ${file}. ${ifGone(session, live)}`.trim());
  await refuseIfDenied(project, file);
  // Finishing a run that was killed may tick a box, so that comes before the list is read.
  const replaced = [own ?? [], others.filter((run) => run.file === file)].flat();
  for (const run of replaced) await finishInterrupted({ ...session, id: run.session });
  const isWritten = request.word || (await planAsList(plan.text));
  let list: TaskList = isWritten ? await listToRun(project, file) : { tasks: [], warnings: [] };
  const default_check = defaultCheck(project, request, list);
  await refuseIfDenied(project, file, [{ id: 'the run', check: default_check }]);
  const branch = request.commit ? (request.branch ?? list.branchName) : undefined;
  const goBack = request.commit && (await prepareCommits(project.root, branch));
  if (branch && goBack && isWritten) list = await listOnBranch(project, file, branch, goBack);

  for (const run of replaced) await stopRun({ ...session, id: run.session });
  const start = {
    session: session.id,
    client: await clientProcess(),
    file,
    check: request.check,
    check_digest: await digestOf(request.check),
    default_check,
    transcript: session.transcriptPath,
    max_iterations: request.max_iterations,
    max_minutes: request.max_minutes,
    deadline: deadlineOf(request),
    commit: request.commit,
    commit_message: request.commit_message,
    branch,
    warnings: list.warnings.map((warning) => redact(warning)),
  };
  const run = newRun(start, list.tasks);
  const answered = replaced.flatMap((each) => (each.file === file ? each.tasks.filter(({ replies }) => replies) : []));
  for (const task of run.tasks) {
    task.check_digest = await digestOf(task.check);
    task.replies = answered.find(({ key }) => key === task.key)?.replies;
  }
  createRun(session, run);
  dropPlan(session);
  return announce(session, 'started', run);
}

/** For the tasks that have no check of their own. */
function defaultCheck({ root }: Project, request: Request, { tasks, verification }: TaskList): Run['default_check'] {
  if (request.isUnchecked) return null;
  const isCovered = tasks.length > 0 && tasks.every(({ check, ticked }) => check || ticked);
  return request.check || isCovered ? undefined : redact(verification ?? testCommandIn(root) ?? '') || undefined;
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
  const open = list.tasks.filter(({ ticked }) => !ticked);
  await refuseIfDenied(project, file, open);
  if (open.length > 0) return list;
  throw new Error([`Every task to run in ${file} is already ticked.`, ...list.warnings].join(' '));
}

/** The branch may have its own version of the list, or none. A start that is refused leaves the checkout as it was. */
async function listOnBranch(
  project: Project,
  file: string,
  branch: string,
  goBack: () => Promise<unknown>,
): Promise<TaskList> {
  try {
    return await listToRun(project, file);
  } catch (error) {
    const cause = existsSync(resolve(project.root, file)) ? errorMessage(error) : `It has no ${file}.`;
    const checkout = await goBack().then(
      () => 'The checkout is back where it was.',
      (failure) => `The checkout is still on it: ${errorMessage(failure)}`,
    );
    throw new Error(`The branch ${branch} exists already. ${cause} ${checkout}`);
  }
}

async function resume(session: Session, earlier: Run, request: Request): Promise<Answer[]> {
  const { check, isUnchecked, commit, commit_message, branch = earlier.branch } = request;
  const { max_iterations = earlier.max_iterations, max_minutes = earlier.max_minutes } = request;
  // A record is no reason to write outside the project. The user's own naming of the file is.
  const { root } = session.project;
  const list = resolve(root, earlier.file);
  if (earlier.session !== session.id && (!isInside(root, list) || leadsOut(root, list)))
    throw new Error(`The interrupted run's list is outside the project. To go on with it: ${restartCommand(earlier)}`);
  const isOtherCheck = check
    ? redact(check) !== earlier.check
    : isUnchecked && (earlier.check || earlier.default_check);
  if (isOtherCheck || (commit && !earlier.commit) || branch !== earlier.branch) {
    const wanted = {
      ...earlier,
      commit: commit ?? earlier.commit,
      branch,
      ...(isOtherCheck && { check, default_check: null }),
    };
    throw new Error(
      `A run's checks, --commit and --branch are fixed. To change them, start afresh: ${restartCommand(wanted)}`,
    );
  }
  const open = earlier.tasks.filter(({ status }) => status === 'open');
  await refuseIfDenied(session.project, earlier.file, [...open, { id: 'the run', check: earlier.default_check }]);
  takeOver(session, earlier, await clientProcess());
  const resumed = { status: 'active', error: undefined, halted: undefined, ended_at: undefined, announced: undefined };
  const limits = { max_iterations, max_minutes, deadline: deadlineOf({ max_minutes }) };
  const run = changeRun(session, (run) => Object.assign(run, resumed, limits, { commit_message }) as Run);
  if (!run) throw new Error('Another session has just taken the run.');
  return announce(session, 'resumed', run, claimsNote(run, await claimsIn(session, run)));
}

async function announce({ project }: Session, verb: string, run: Run, more = ''): Promise<Answer[]> {
  const open = plural(run.tasks.filter(({ status }) => status === 'open').length, 'open task');
  const commits = run.commit ? [`Each completed task is committed${run.branch ? ` on ${run.branch}` : ''}.`] : [];
  const notes = [checkList(run), ...commits, ...warningLines(run)].join('\n');
  return [
    notice(
      `Ralph ${verb} on ${run.file}: ${run.tasks.length ? open : 'the model will write the list'}, at most ${limitText(run)}.\n${notes}${more}`,
    ),
    context(`A Ralph run has ${verb} on ${run.file}.\n${await briefing(project.root, run)}`),
  ];
}

/** Boxes that were ticked by anyone but us. */
async function claimsIn({ project }: Session, run: Run): Promise<string[]> {
  const listed = await readTaskList(project.root, run.file).catch(() => []);
  return run.tasks.flatMap(({ key, status }) =>
    status !== 'done' && listed.some((task) => hasKey(task, key) && task.ticked) ? key : [],
  );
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
async function savePlan({ project }: Session, plan: string): Promise<string> {
  const { root } = project;
  const slug =
    planTitle(plan.replaceAll('[REDACTED]', ''))
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, 8)
      .join('-')
      .slice(0, 60) ?? 'plan';
  let file = `tasks/${slug}.md`;
  for (let copy = 2; existsSync(join(root, file)); copy++) file = `tasks/${slug}-${copy}.md`;
  await refuseIfDenied(project, file);
  const list = (await planAsList(plan)) ?? `${plan.trim()}\n`;
  editText(withinRepository(root, join(root, file)), (text) => text || list);
  return file;
}

/** Loads the list that the model was asked to write. The user never saw its checks, so they are left out. */
async function takeWrittenList(session: Session): Promise<Answer | undefined> {
  const waiting = activeRun(session);
  if (waiting?.tasks.length !== 0) return undefined;
  const listed = await readTaskList(session.project.root, waiting.file).catch(() => []);
  if (listed.length === 0) return undefined;
  const tasks = asTasks(listed.map((task) => ({ ...task, check: undefined, ticked: false })));
  changeRun(session, (run) => run.tasks.length || Object.assign(run, { tasks, prompted: false, idle_stops: 0 }));
  return notice(`Ralph took ${plural(tasks.length, 'task')} from ${waiting.file}.`);
}
