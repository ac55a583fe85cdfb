#!/usr/bin/env -S npx tsx
/** Makes an approved plan the roadmap's focus, and moves it on as its tasks, Ralph runs and commits do. */
import {
  AGENT_TOOLS,
  type Answer,
  asFields,
  asText,
  commitIn,
  defineHook,
  type HookContext,
  isAgentTool,
  isShellTool,
  notice,
  type Project,
  redact,
  SHELL_TOOLS,
} from 'hookline';
import { approvedPlan } from 'hookline/client';
import { plainText } from 'hookline/markdown';
import { planSteps, planTitle } from 'hookline/plans';
import { activeRun, endedRuns, openRuns } from 'hookline/ralph';
import {
  applyProgress,
  type Edit,
  editRoadmap,
  followFocus,
  type Goal,
  isSameTitle,
  postpone,
  type Roadmap,
  readTracking,
  syncCommits,
  syncTaskFile,
  type Tracking,
  type Update,
} from 'hookline/roadmap';
import { tasksAfter } from 'hookline/transcript';
import { termsOf } from 'hookline/words';

const TASK_TOOLS = ['TaskCreate', 'TaskUpdate', 'TodoWrite'];
/** A plan with no steps is completed only by this many tasks. */
const MIN_TASKS = 2;

export default defineHook(import.meta, {
  runsAfter: ['ralph-task-monitor'],
  tools: [...SHELL_TOOLS, ...AGENT_TOOLS, ...TASK_TOOLS, 'ExitPlanMode'],
  timeoutSeconds: 20,

  UserPromptSubmit: (event, hook) => afterPlan(approvedPlan(event), hook),

  PostToolUse(event, hook) {
    const { tool_name: tool, tool_input: input, tool_response, agent_id } = event;
    if (isShellTool(tool))
      return commitIn(asText(input.command)) ? record(hook, { ...stampOf(hook), kind: 'commit' }) : undefined;
    if (agent_id || !hook.session.keepsText) return;
    if (TASK_TOOLS.includes(tool))
      return record(hook, { ...stampOf(hook), kind: 'tasks', tool, input, response: asFields(tool_response) });
    return isAgentTool(tool) ? afterRalph(hook) : afterPlan(approvedPlan(event), hook);
  },

  SubagentStop: (_event, hook) => afterRalph(hook),
  Stop: (_event, hook) => afterRalph(hook),
});

const stampOf = ({ session }: HookContext) => ({ session: session.id, at: new Date().toISOString() });

async function afterPlan(plan: string, hook: HookContext): Promise<Answer[]> {
  if (!plan || !hook.session.keepsText) return record(hook);
  const steps = (await planSteps(redact(plan))).map(({ title }) => plainText(title));
  // The title is cut to length, which could hide a token, and loses its Markdown, which could reveal one.
  const title = redact(planTitle(redact(plan)).replaceAll('*', ''));
  return record(hook, { ...stampOf(hook), kind: 'plan', title, steps });
}

function afterRalph(hook: HookContext): Promise<Answer[]> {
  const run = activeRun(hook.session);
  return record(hook, run && { ...stampOf(hook), kind: 'run', file: run.file });
}

/** Applies the pending updates and then this one, or keeps it for a later event. The user is told of each change. */
async function record({ project }: HookContext, update?: Update): Promise<Answer[]> {
  if (!update && readTracking(project).pending.length === 0) return [];
  const changes = await editRoadmap(project, async (roadmap, tracking) => {
    const lines: string[] = [];
    for (const each of tracking.pending.splice(0).concat(update ?? []))
      lines.push(...((await apply(each, project, roadmap, tracking)) ?? []));
    return lines;
  });
  if (!changes && update) postpone(project, update);
  return changes?.map(notice) ?? [];
}

function apply(update: Update, project: Project, roadmap: Roadmap, tracking: Tracking): ReturnType<Edit> {
  if (update.kind === 'plan') return applyPlan(update, roadmap, tracking);
  if (update.kind === 'tasks') return applyTasks(update, roadmap, tracking);
  if (update.kind === 'run') return applyRun(update.file, project, roadmap, tracking);
  return syncCommits(project.root, roadmap, tracking, true);
}

function applyPlan(plan: Update & { kind: 'plan' }, roadmap: Roadmap, tracking: Tracking): string[] {
  const { steps, session, at } = plan;
  const displaced = roadmap.setFocus(plan.title);
  const title = roadmap.focus?.title ?? '';
  followFocus(tracking, roadmap);
  // A goal that comes back with the same steps goes on where it was.
  const earlier = tracking.goal?.steps.join() === steps.join() ? tracking.goal : undefined;
  tracking.goal = { tasks: [], ...earlier, title, steps, session, approved_at: at };
  if (!earlier) applyProgress(roadmap, 0, steps.length, false);
  return [`"${title}" is the focus${displaced ? `, and "${displaced}" is back in Planned` : ''}.`];
}

function applyTasks(call: Update & { kind: 'tasks' }, roadmap: Roadmap, { goal }: Tracking): string[] {
  const { session, tool, input, response } = call;
  if (!goal?.approved_at || goal.file) return [];
  const own = goal.tasks.filter(({ key }) => key.startsWith(`${session} `));
  const before = own.map(({ key, subject, done }) => ({
    id: key.slice(session.length + 1),
    subject,
    status: done ? 'completed' : '',
  }));
  // Another session's task counts only if it is one of the goal's by name.
  const names = [...goal.steps, ...goal.tasks.map(({ subject }) => subject)];
  const after = tasksAfter(before, tool, input, response)
    .map(({ id, subject, status }) => ({
      key: `${session} ${id}`,
      subject: redact(subject),
      done: status === 'completed',
    }))
    .filter(({ subject }) => goal.session === session || names.some((name) => isSameTitle(name, subject)));
  const others = goal.tasks.filter((task) => task.done || !own.includes(task));
  goal.tasks = [...others.filter((task) => !after.some(({ subject }) => isSameTitle(subject, task.subject))), ...after];
  const done = goal.tasks.filter((task) => task.done).length;
  return applyProgress(roadmap, done, Math.max(goal.tasks.length, goal.steps.length), tasksCoverPlan(goal));
}

/** Tasks about something else must not close a goal, and neither must one small task of a plan with no steps. */
function tasksCoverPlan({ title, steps, tasks }: Goal): boolean {
  const words = new Set(tasks.flatMap(({ subject }) => termsOf(subject)));
  const isCovered = (step: string): boolean => termsOf(step).some((term) => words.has(term));
  return steps.length > 0 ? steps.every(isCovered) : tasks.length >= MIN_TASKS && isCovered(title);
}

function applyRun(file: string, project: Project, roadmap: Roadmap, tracking: Tracking): Promise<string[]> {
  const { goal } = tracking;
  const run = [...openRuns(project), ...endedRuns(project)].find((each) => each.file === file);
  if (run && goal?.approved_at) {
    const listed = run.tasks.map(({ title, details }) => `${title}\n${plainText(details)}`).join('\n');
    // A run is the goal's if it has all the plan's steps, or works on the list that was written for a plan with none.
    const isForGoal = goal.steps.length
      ? goal.steps.every((step) => listed.includes(step))
      : goal.session === run.session && run.started_at > goal.approved_at;
    if (isForGoal) goal.file ??= file;
  }
  return syncTaskFile(project, roadmap, tracking);
}
