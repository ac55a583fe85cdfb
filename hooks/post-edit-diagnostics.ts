#!/usr/bin/env -S npx tsx
/** Runs the project's own checker after an edit, and reports only the errors that are new. */
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import {
  type Answer,
  asText,
  block,
  context,
  defineHook,
  EDIT_TOOLS,
  type EventOf,
  editedFile,
  type HookContext,
  type Memo,
  notice,
  now,
  once,
  oneLine,
  plural,
  projectPath,
  simpleCommands,
  someOf,
} from 'hookline';
import type { Diagnostic, Job, Plan, Stamps, Verdict } from 'hookline/checkers';
import * as z from 'zod/mini';

const options = {
  /** How long an edit waits in all. A slower checker goes on in the background. */
  editSeconds: z._default(z.number().check(z.positive()), 5),
  /** The limit for one run of a checker. */
  timeoutSeconds: z._default(z.number().check(z.positive(), z.maximum(900)), 60),
  /** Checkers that may execute the project's code. A project's own install runs the last two without this. */
  trust: z._default(z.array(z.enum(['cargo', 'mypy', 'vue-tsc', 'svelte-check'])), []),
  /** A checker of your own, run by the shell in the project's root after an edit to a file with one of `commandFor`'s endings. */
  command: z._default(z.string(), ''),
  commandFor: z._default(z.array(z.string()), []),
  maxErrors: z._default(z.number(), 10),
};
type Options = z.output<z.ZodMiniObject<typeof options>>;
type Hook = HookContext<Options>;
type Call = EventOf<'PreToolUse' | 'PostToolUse' | 'PostToolUseFailure'>;

const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|pyi?|go|rs)$/;
/** The share of `editSeconds` that is spent on waiting. The rest is for starting and ending this hook. */
const WAITING_SHARE = 0.8;

/** Most calls edit no source, and are spared the loading of this. */
const checkers = () => import('hookline/checkers');

export default defineHook(import.meta, {
  tools: { PreToolUse: [...EDIT_TOOLS, 'Bash'], PostToolUseFailure: ['Bash'] },
  options,
  commandOptions: ['trust', 'command'],
  timeoutSeconds: 3500,

  // The errors that are there before the first edit are not the model's.
  async PreToolUse(event, hook) {
    const isShellEdit = mayWrite(event, hook);
    const files = isShellEdit ? sourcesNamedBy(event, hook) : editedBy(event, hook);
    if (files.length === 0 && !(isShellEdit && editsInPlace(asText(event.tool_input.command)))) return;
    const { expectedMs, takeBaseline } = await checkers();
    const stamps = isShellEdit ? await stampSources(event, hook) : undefined;
    const { checks, refused } = await planFor(files, event, hook);
    // The event after the edit will take as long as this one to get here.
    const deadline = waitMs(hook) - now();
    const deadlineOf = (job: Job): number => (expectedMs(job, hook.session) < waitMs(hook) ? deadline : 0);
    await Promise.all(checks.map(({ job }) => takeBaseline(job, hook.session, deadlineOf(job))));
    progressOf(event, hook).update((progress) => ({ ...progress, stamps, waitedMs: now() }));
    return tellUser(
      refused.map((program) => sayRefused(projectPath(hook.project.root, program))),
      hook,
    );
  },

  PostToolUse: afterCall,
  // `sed -i … && npm test` has made its edit, also when it fails.
  PostToolUseFailure: afterCall,

  Stop(event, hook) {
    // The main thread would be blamed for the half-done work of an agent that is still editing.
    const hasAgents = event.background_tasks?.some(({ type }) => type === 'subagent');
    return hasAgents ? undefined : beforeStop(event, hook, '');
  },

  // The subagent's next reply replaces its report.
  SubagentStop: (event, hook) =>
    beforeStop(event, hook, '\nFix those that you caused, then give your whole report again.'),

  async advise({ project: { root }, options: { trust } }) {
    const samples = {
      'Cargo.toml': 'x.rs',
      'mypy.ini': 'x.py',
      'pyproject.toml': 'x.py',
      'setup.cfg': 'x.py',
      'tsconfig.json': 'x.ts',
      'go.mod': 'x.go',
    };
    const files = Object.entries(samples).flatMap(([manifest, file]) =>
      existsSync(join(root, manifest)) ? join(root, file) : [],
    );
    const { planChecks } = await checkers();
    const { gaps } = await planChecks(files, { root, trust, agent: '', seconds: 0 });
    return gaps.map((gap) => `post-edit-diagnostics does not check all edits: ${gap}`);
  },
});

/** One agent's checks that are still running, and what its latest edit found at its start. */
interface Progress {
  running: Job[];
  waitedMs: number;
  stamps?: Stamps;
}

type Agent = { agent_id?: string };

const progressOf = ({ agent_id = '' }: Agent, { session }: Hook): Memo<Progress> =>
  session.memo<Progress>(`checks-${agent_id}`, { running: [], waitedMs: 0 });

const waitMs = ({ options }: Hook): number => options.editSeconds * 1000 * WAITING_SHARE;

async function afterCall(event: Call, hook: Hook): Promise<(Answer | undefined)[]> {
  const { running, waitedMs, stamps } = progressOf(event, hook).read();
  const isShellEdit = stamps && mayWrite(event, hook);
  if (!isShellEdit && editedBy(event, hook).length + running.length === 0) return [];

  const { changedSince, expectedMs, idOf, startCheck } = await checkers();
  const files = isShellEdit ? changedSince(stamps, await stampSources(event, hook)) : editedBy(event, hook);
  const { checks, gaps } = await planFor(files, event, hook);
  const jobs = new Map(running.map((job) => [idOf(job), { job, deadline: 0 }]));
  for (const { job, files } of checks) {
    // No edit waits for a checker that is known to take longer than an edit may.
    const isQuick = expectedMs(job, hook.session) < waitMs(hook);
    startCheck(job, files, hook.session);
    jobs.set(idOf(job), { job, deadline: isQuick ? waitMs(hook) - waitedMs : 0 });
  }
  const verdicts = await takeVerdicts([...jobs.values()], event, hook);

  const lines = verdicts.flatMap((verdict) => {
    const { job, isRunning } = verdict;
    const isNews = files.length > 0 && isRunning && !running.some(({ checker }) => checker === job.checker);
    const waiting = `Not checked yet: ${job.checker} is still running. You will hear of errors that it finds, but silence is no pass.`;
    return [...describeErrors(verdict, hook), ...describeUnchecked(verdict, event, hook), ...(isNews ? [waiting] : [])];
  });
  const causes = [...gaps, ...causesOfOff(verdicts)];
  // A subagent has not heard what the main thread was told.
  const untold = once(hook.session, `unchecked${event.agent_id ?? ''}`).claim(...causes);
  return [
    context([...untold.map((cause) => `Not checked, now or after later edits: ${cause}`), ...lines].join('\n')),
    ...tellUser(causes.map(sayOff), hook),
  ];
}

/** Waits for the agent's checks. Errors that it has not heard of keep it working. */
async function beforeStop(agent: Agent, hook: Hook, advice: string): Promise<Answer[]> {
  const jobs = progressOf(agent, hook)
    .read()
    .running.map((job) => ({ job, deadline: Infinity }));
  if (jobs.length === 0) return [];
  const verdicts = await takeVerdicts(jobs, agent, hook);
  const errors = verdicts.flatMap((verdict) => describeErrors(verdict, hook));
  const unchecked = verdicts.flatMap((verdict) => describeUnchecked(verdict, agent, hook));
  const notices = tellUser([...causesOfOff(verdicts).map(sayOff), ...unchecked], hook);
  return errors.length ? [block(errors.join('\n') + advice), ...notices] : notices;
}

type JobVerdict = Verdict & { job: Job };

async function takeVerdicts(jobs: { job: Job; deadline: number }[], agent: Agent, hook: Hook): Promise<JobVerdict[]> {
  const { takeVerdict } = await checkers();
  const verdicts: JobVerdict[] = [];
  for (const { job, deadline } of jobs) verdicts.push({ job, ...(await takeVerdict(job, hook.session, deadline)) });
  const running = verdicts.filter(({ isRunning }) => isRunning).map(({ job }) => job);
  progressOf(agent, hook).update(() => ({ running, waitedMs: 0, stamps: undefined }));
  return verdicts;
}

/** Paths start at the root of the checkout that was edited. */
const placeOf = ({ file, line }: Diagnostic, { site }: Job): string => `${projectPath(site.root, file)}:${line}`;

function describeErrors({ job, errors, mayBeOld, isRunning }: JobVerdict, { options }: Hook): string[] {
  if (errors.length === 0) return [];
  const rows = errors
    .slice(0, options.maxErrors)
    .map((error) => (error.file ? `${placeOf(error, job)}: ` : '') + oneLine(error.message, 600));
  if (errors.length > rows.length) rows.push(`and ${errors.length - rows.length} more`);
  const name = job.checker === 'command' ? `\`${job.program}\`` : job.checker;
  const count = mayBeOld
    ? `${plural(errors.length, 'error')}, which may be older than your edits`
    : plural(errors.length, 'new error');
  return [`${name} reports ${count}${isRunning ? ' (your latest edit is not checked yet)' : ''}:`, ...rows];
}

function describeUnchecked(verdict: JobVerdict, { agent_id = '' }: Agent, { session }: Hook): string[] {
  const { job, errors, reason, isOff, blocker, leftOut = [], isRunning } = verdict;
  if (isOff || isRunning) return [];
  if (reason) return [`Not checked: ${job.checker} ${reason}`];
  if (blocker && errors.length === 0)
    return [`Not checked: ${job.checker} cannot see past the error at ${placeOf(blocker, job)}.`];
  const untold = once(session, `unchecked${agent_id}`).claim(...leftOut);
  const files = someOf(
    untold.map((file) => projectPath(job.site.root, file)),
    3,
  );
  return files ? [`Not checked, now or after later edits: ${job.checker} leaves out ${files} in this project.`] : [];
}

const causesOfOff = (verdicts: JobVerdict[]): string[] =>
  verdicts.filter(({ isOff }) => isOff).map(({ job, reason }) => `${job.checker} ${reason}`);

const sayOff = (cause: string): string => `Hookline does not check these edits: ${cause}`;

const sayRefused = (program: string): string =>
  `Hookline did not run ${program}: a user-wide install runs no program that came with a clone.`;

const tellUser = (messages: string[], { session }: Hook): Answer[] =>
  once(session, 'check-notices')
    .claim(...messages)
    .map((message) => notice(message));

async function planFor(
  files: string[],
  { agent_id: agent = '' }: Agent,
  { project, session, options }: Hook,
): Promise<Plan> {
  const { trust, timeoutSeconds: seconds } = options;
  const commandFor = (file: string): string | undefined => (isForCommand(file, options) ? options.command : undefined);
  return (await checkers()).planChecks(files, { root: project.root, trust, commandFor, session, agent, seconds });
}

function isForCommand(file: string, { command, commandFor }: Options): boolean {
  if (!command) return false;
  return commandFor.length ? commandFor.some((ending) => file.endsWith(ending)) : !/\.(md|txt)$/.test(file);
}

function editedBy({ tool_name, tool_input, cwd }: Call, { project, options }: Hook): string[] {
  const file = editedFile(tool_name, tool_input);
  const isChecked = file && (SOURCE.test(file) || isForCommand(file, options));
  return isChecked ? [resolve(cwd ?? project.root, file)] : [];
}

/** Unlike an Edit, a shell command also writes logs and the like, so only known endings count. */
const isSource = (path: string, { commandFor }: Options): boolean =>
  SOURCE.test(path) || commandFor.some((ending) => path.endsWith(ending));

const editsInPlace = (command: string): boolean =>
  /\b(g?sed|perl|ruby|g?awk)\s([^|;&\n]*\s)?(-[a-zE\d]*i|--in-place)/.test(command);

/** Spares most command lines the question to git. One in the background has not written when its call returns. */
function mayWrite({ tool_name, tool_input }: Call, { options }: Hook): boolean {
  if (tool_name !== 'Bash' || tool_input.run_in_background) return false;
  const command = asText(tool_input.command);
  if (editsInPlace(command)) return true;
  const writes = />(?!&|\s*\/dev\/)|\b(tee|cp|mv|rm)\s/.test(command);
  return writes && command.split(/[\s'";|&<>()]+/).some((word) => isSource(word, options));
}

/** They tell which checkers need a baseline. Git tells afterwards what the command really changed. */
function sourcesNamedBy({ tool_input, cwd }: Call, { project, options }: Hook): string[] {
  const command = asText(tool_input.command);
  let folder = cwd ?? project.root;
  return simpleCommands(command).flatMap(({ program, args, outputs }) => {
    if (program === 'cd') folder = resolve(folder, args[0] ?? '');
    const writesArguments = editsInPlace(command) || ['tee', 'cp', 'mv', 'rm', 'git'].includes(program);
    return [...(writesArguments ? args : []), ...outputs]
      .filter((word) => isSource(word, options))
      .map((word) => resolve(folder, word));
  });
}

async function stampSources({ cwd }: Call, { project: { root }, options }: Hook): Promise<Stamps> {
  return (await checkers()).stampsOf(root, cwd ?? root, (path) => isSource(path, options));
}
