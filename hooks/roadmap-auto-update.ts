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
  editRoadmap,
  findRoadmap,
  type Goal,
  isSameWork,
  type Roadmap,
  sharesWords,
  syncCommits,
  syncTaskFile,
  type Tracking,
  tickNamed,
} from 'hookline/roadmap';
import { type Task, tasksAfter } from 'hookline/transcript';

export default defineHook(import.meta, {
  tools: [...SHELL_TOOLS, ...AGENT_TOOLS, 'TaskCreate', 'TaskUpdate', 'TodoWrite', 'ExitPlanMode'],
  timeoutSeconds: 20,

  UserPromptSubmit: (event, hook) => afterPlan(approvedPlan(event), hook),

  PostToolUse(event, hook) {
    const { tool_name, tool_input, agent_id } = event;
    if (isShellTool(tool_name) && commitIn(asText(tool_input.command))) {
      return edit(hook, async (roadmap, tracking) => (await syncCommits(hook.project, roadmap, tracking, true)) ?? []);
    }
    if (agent_id) return;
    if (/^(TaskCreate|TaskUpdate|TodoWrite)$/.test(tool_name)) return afterTasks(event, hook);
    return isAgentTool(tool_name) ? afterRalph(hook) : afterPlan(approvedPlan(event), hook);
  },

  SubagentStop: (_event, hook) => afterRalph(hook),
  Stop: (_event, hook) => afterRalph(hook),
});

type Reply = Promise<Answer[]> | undefined;

/** The user is told of each change in one line. */
function edit({ project }: HookContext, change: (roadmap: Roadmap, tracking: Tracking) => Promise<string[]>): Reply {
  const path = findRoadmap(project.root);
  return path ? editRoadmap(project, path, change).then((lines) => lines.map(notice)) : undefined;
}

function afterPlan(plan: string, hook: HookContext): Reply {
  if (!plan || !hook.session.keepsText) return undefined;
  return edit(hook, async (roadmap, tracking) => {
    const steps = (await planSteps(plan)).map(({ title }) => plainText(title));
    // The title is cut to length, which could hide a token, and loses its Markdown, which could reveal one.
    const heading = redact(planTitle(redact(plan)).replaceAll('*', ''));
    const displaced = roadmap.setFocus(heading, steps.length);
    const title = roadmap.focus?.title ?? '';
    tracking.goal = { title, session: hook.session.id, approved_at: new Date().toISOString(), steps, tasks: [] };
    return [`"${title}" is the focus${displaced ? `, and "${displaced}" is back in Planned` : ''}.`];
  });
}

/** A focus that the user wrote gets a progress line, unless they keep one themselves. */
function goalOf(roadmap: Roadmap, tracking: Tracking, session: string): Goal | null {
  const { focus } = roadmap;
  if (focus && !focus.progress) tracking.goal ??= { title: focus.title, session, steps: [], tasks: [] };
  return tracking.goal;
}

function afterTasks({ tool_name, tool_input, tool_response }: EventOf<'PostToolUse'>, hook: HookContext): Reply {
  const { session, project } = hook;
  if (!findRoadmap(project.root)) return undefined;
  let before: Task[] = [];
  let after: Task[] = [];
  session.memo('tasks', { tasks: before }, { kept: true }).update(({ tasks }) => {
    before = tasks;
    after = tasksAfter(tasks, tool_name, tool_input, asFields(tool_response)).map((task) => ({
      ...task,
      subject: redact(task.subject),
    }));
    return { tasks: after };
  });
  // TodoWrite numbers its list afresh each time, so there only the words identify a task.
  const keyOf = ({ id, subject }: Task): string => `${session.id} ${tool_name === 'TodoWrite' ? subject : id}`;
  const earlier = (task: Task): Task | undefined => before.find((other) => keyOf(other) === keyOf(task));
  const changed = after.filter((task) => earlier(task)?.status !== task.status);
  const removed = before
    .filter((task) => task.status !== 'completed' && !after.some((other) => keyOf(other) === keyOf(task)))
    .map(keyOf);

  return edit(hook, async (roadmap, tracking) => {
    const completed = changed.filter(({ status }) => status === 'completed');
    const ticks = tickTasks(
      roadmap,
      completed.map(({ subject }) => subject),
    );
    const goal = goalOf(roadmap, tracking, session.id);
    if (!goal || goal.file || !session.keepsText) return ticks;
    goal.tasks = goal.tasks.filter(({ key }) => !removed.includes(key));
    for (const task of changed) {
      const tracked = { key: keyOf(task), subject: task.subject, done: task.status === 'completed' };
      trackTask(goal, tracked, session.id, !earlier(task));
    }
    return [...ticks, ...showProgress(roadmap, goal)];
  });
}

function tickTasks(roadmap: Roadmap, subjects: string[]): string[] {
  const ticks: string[] = [];
  for (const subject of subjects) ticks.push(...tickNamed(roadmap, subject, 'a completed task'));
  return ticks;
}

/** Updates one of the goal's tasks, or adds the task if it belongs to the goal. */
function trackTask(goal: Goal, task: Goal['tasks'][number], session: string, isNew: boolean): void {
  // Another session's task counts only if it is one of the goal's by name.
  const known = goal.tasks.find(
    (other) => other.key === task.key || (!other.key.startsWith(session) && isSameWork(other.subject, task.subject)),
  );
  if (known) {
    known.done = task.done;
    return;
  }
  const isMadeForGoal = isNew && goal.session === session;
  if (isMadeForGoal || goal.steps.some((step) => isSameWork(step, task.subject))) goal.tasks.push(task);
}

function showProgress(roadmap: Roadmap, goal: Goal): string[] {
  if (goal.tasks.length === 0) return [];
  // A few tasks may be just the first of a long plan.
  const coversPlan = goal.tasks.length >= Math.max(goal.steps.length / 2, goal.steps.length === 1 ? 1 : 2);
  const isOnTopic = goal.tasks.some(({ subject }) => sharesWords(subject, [goal.title, ...goal.steps].join(' ')));
  const total = coversPlan ? goal.tasks.length : Math.max(goal.tasks.length, goal.steps.length);
  const done = goal.tasks.filter((task) => task.done).length;
  return applyProgress(roadmap, done, total, coversPlan && isOnTopic && Boolean(goal.approved_at));
}

function afterRalph(hook: HookContext): Reply {
  const run = activeRun(hook.session);
  if (!run) return undefined;
  return edit(hook, async (roadmap, tracking) => {
    const seen = hook.session.memo('roadmap-tasks', { done: [] as string[] });
    const done = run.tasks
      .filter(({ status, basis }) => status === 'done' && basis !== 'ticked')
      .map(({ title }) => title);
    const fresh = done.filter((title) => !seen.read().done.includes(title));
    if (fresh.length) seen.update(() => ({ done }));
    const ticks = tickTasks(roadmap, fresh);

    const goal = goalOf(roadmap, tracking, run.session);
    // A run is the goal's if it works on the plan's steps, or on the list that the model wrote for a plan without any.
    const isForGoal = goal?.steps.length
      ? goal.steps.filter((step) => run.tasks.some(({ title }) => isSameWork(step, title))).length >
        goal.steps.length / 2
      : goal?.session === run.session && run.started_at > (goal.approved_at ?? '');
    if (goal && isForGoal) goal.file ??= run.file;
    return [...ticks, ...(await syncTaskFile(hook.project, roadmap, tracking))];
  });
}
