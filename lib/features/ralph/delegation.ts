import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { isAgentTool } from '../../clients/index.ts';
import { findCheckout, realPath } from '../../files/folders.cjs';
import type { EventOf } from '../../runtime/events.ts';
import { asText } from '../../values.ts';
import { type Delegation, type Run, type Task, taskNamedIn, taskOf } from './run.ts';

export type ToolCall = Pick<EventOf<'PreToolUse'>, 'tool_name' | 'tool_input' | 'agent_id' | 'cwd'>;

/** What a call of the main thread delegates: a new agent's task, or more work for an agent that has ended. */
export function delegationOf(run: Run, { tool_name, tool_input, agent_id }: ToolCall): Delegation | undefined {
  if (agent_id) return undefined;
  const text = [tool_input.prompt, tool_input.message, tool_input.description].map(asText).join('\n');
  const ifReady = (task: Task | undefined): string | undefined =>
    task?.dependsOn.every((id) => taskOf(run, id)?.status === 'done') ? task.id : undefined;
  if (isAgentTool(tool_name)) {
    // These two agents cannot edit, so what they do is no attempt at the task.
    const task = /^(Explore|Plan)$/.test(asText(tool_input.subagent_type)) ? undefined : taskNamedIn(run, text);
    const name = asText(tool_input.name) || undefined;
    return { task: ifReady(task), name, isolated: tool_input.isolation === 'worktree' || undefined };
  }
  // A message that is no text, such as a request to shut down, gives no work.
  if (tool_name !== 'SendMessage' || !tool_input.to || typeof tool_input.message !== 'string') return undefined;
  const earlier = run.workers.findLast(({ agent, name }) => agent && [agent, name].includes(asText(tool_input.to)));
  if (!earlier || earlier.state === 'running') return undefined;
  const task = taskNamedIn(run, text) ?? taskOf(run, earlier.task);
  return { task: ifReady(task), agent: earlier.agent, name: earlier.name, teammate: earlier.teammate };
}

/** The project's folder in whichever worktree of its repository `cwd` is in. Anywhere else, that is `root`. */
export function treeAt(root: string, cwd: string | undefined): string {
  const home = cwd && existsSync(cwd) && findCheckout(root);
  if (!home) return root;
  let checkout = findCheckout(resolve(root, cwd));
  // A submodule or a clone is part of the tree around it.
  while (checkout && !isSamePath(checkout.commonDir, home.commonDir)) {
    const above = dirname(checkout.top);
    checkout = above === checkout.top ? undefined : findCheckout(above);
  }
  return checkout && !isSamePath(checkout.top, home.top) ? join(checkout.top, relative(home.top, root)) : root;
}

/** Any other worktree that an agent works in may be the user's own. */
export const isMadeFor = (agent: string, tree: string): boolean => tree.split(sep).includes(`agent-${agent}`);

export const isSamePath = (a: string, b: string): boolean => a === b || realPath(a) === realPath(b);
