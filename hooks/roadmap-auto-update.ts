#!/usr/bin/env -S npx tsx
/** Makes an approved plan the roadmap's focus, and moves it on as its tasks, Ralph runs and commits do. */
import {
  AGENT_TOOLS,
  type Answer,
  asFields,
  asText,
  commitIn,
  defineHook,
  type EventOf,
  type HookContext,
  isAgentTool,
  isShellTool,
  notice,
  redact,
  SHELL_TOOLS,
} from 'hookline';
import { approvedPlan } from 'hookline/client';
import { plainText } from 'hookline/markdown';
import { planSteps, planTitle } from 'hookline/plans';
import { activeRun } from 'hookline/ralph';
import {
  applyProgress,
  type Edit,
  editRoadmap,
  type Goal,
  isFocus,
  isSameTitle,
  syncCommits,
  syncTaskFile,
} from 'hookline/roadmap';
import { tasksAfter } from 'hookline/transcript';
import { termsOf } from 'hookline/words';

const TASK_TOOLS = ['TaskCreate', 'TaskUpdate', 'TodoWrite'];
/** A plan or a finished task is reported only once, so it waits long for another session's update. */
const WAIT_SECONDS = 50;

export default defineHook(import.meta, {
  runsAfter: ['ralph-task-monitor'],
  tools: [...SHELL_TOOLS, ...AGENT_TOOLS, ...TASK_TOOLS, 'ExitPlanMode'],
  timeoutSeconds: WAIT_SECONDS + 10,

  UserPromptSubmit: (event, hook) => afterPlan(approvedPlan(event), hook),

  PostToolUse(event, hook) {
    const { tool_name, tool_input, agent_id } = event;
    if (isShellTool(tool_name) && commitIn(asText(tool_input.command)))
      return edit(hook, (roadmap, tracking) => syncCommits(hook.project.root, roadmap, tracking, true));
    if (agent_id) return;
    if (TASK_TOOLS.includes(tool_name)) return afterTasks(event, hook);
    return isAgentTool(tool_name) ? afterRalph(hook) : afterPlan(approvedPlan(event), hook);
  },

  SubagentStop: (_event, hook) => afterRalph(hook),
  Stop: (_event, hook) => afterRalph(hook),
});

type Reply = Promise<Answer[]> | undefined;

/** The user is told of each change in one line. */
const edit = async ({ project }: HookContext, change: Edit): Promise<Answer[]> =>
  (await editRoadmap(project, change, WAIT_SECONDS * 1000)).map(notice);

function afterPlan(plan: string, hook: HookContext): Reply {
  if (!plan || !hook.session.keepsText) return undefined;
  return edit(hook, async (roadmap, tracking) => {
    const steps = (await planSteps(redact(plan))).map(({ title }) => plainText(title));
    // The title is cut to length, which could hide a token, and loses its Markdown, which could reveal one.
    const displaced = roadmap.setFocus(redact(planTitle(redact(plan)).replaceAll('*', '')));
    const title = roadmap.focus?.title ?? '';
    const goals = [tracking.goal ?? [], tracking.parked].flat();
    // A goal that comes back with the same steps goes on where it was.
    const earlier = goals.find((goal) => isFocus(goal, roadmap) && goal.steps.join() === steps.join());
    const approval = { title, steps, session: hook.session.id, approved_at: new Date().toISOString() };
    tracking.goal = { tasks: [], ...earlier, ...approval };
    tracking.parked = goals.filter((goal) => !isFocus(goal, roadmap));
    if (!earlier) applyProgress(roadmap, 0, steps.length, false);
    return [`"${title}" is the focus${displaced ? `, and "${displaced}" is back in Planned` : ''}.`];
  });
}

function afterTasks({ tool_name, tool_input, tool_response }: EventOf<'PostToolUse'>, hook: HookContext): Reply {
  const { id: session, keepsText } = hook.session;
  return edit(hook, (roadmap, { goal }) => {
    if (!goal?.approved_at || goal.file || !keepsText) return [];
    const own = goal.tasks.filter(({ key }) => key.startsWith(`${session} `));
    const before = own.map(({ key, subject, done }) => ({
      id: key.slice(session.length + 1),
      subject,
      status: done ? 'completed' : '',
    }));
    // Another session's task counts only if it is one of the goal's by name.
    const names = [...goal.steps, ...goal.tasks.map(({ subject }) => subject)];
    const after = tasksAfter(before, tool_name, tool_input, asFields(tool_response))
      .map(({ id, subject, status }) => ({
        key: `${session} ${id}`,
        subject: redact(subject),
        done: status === 'completed',
      }))
      .filter(({ subject }) => goal.session === session || names.some((name) => isSameTitle(name, subject)));
    const others = goal.tasks.filter((task) => task.done || !own.includes(task));
    goal.tasks = [
      ...others.filter((task) => !after.some(({ subject }) => isSameTitle(subject, task.subject))),
      ...after,
    ];
    const done = goal.tasks.filter((task) => task.done).length;
    return applyProgress(roadmap, done, Math.max(goal.tasks.length, goal.steps.length), tasksCoverPlan(goal));
  });
}

/** Tasks about something else must not close a goal, and neither must one small task of a plan with no steps. */
function tasksCoverPlan({ title, steps, tasks }: Goal): boolean {
  const words = new Set(tasks.flatMap(({ subject }) => termsOf(subject)));
  const isCovered = (step: string): boolean => termsOf(step).some((term) => words.has(term));
  return steps.length > 0 ? steps.every(isCovered) : tasks.length > 1 && isCovered(title);
}

function afterRalph(hook: HookContext): Reply {
  const run = activeRun(hook.session);
  if (!run) return undefined;
  return edit(hook, (roadmap, tracking) => {
    const { goal } = tracking;
    const listed = run.tasks.map(({ title, details }) => `${title}\n${plainText(details)}`).join('\n');
    // A run is the goal's if it has all the plan's steps, or works on the list that was written for a plan with none.
    const isForGoal = goal?.steps.length
      ? goal.steps.every((step) => listed.includes(step))
      : goal?.session === run.session && run.started_at > (goal.approved_at ?? '');
    if (goal?.approved_at && isForGoal) goal.file ??= run.file;
    return syncTaskFile(hook.project, roadmap, tracking);
  });
}
