import type { EventOf } from '../../runtime/events.ts';
import { isAgentTool } from '../../tools.ts';
import { asText } from '../../values.ts';
import { type Run, taskNamedIn, taskOf, type Worker } from './run.ts';

type Call = Pick<EventOf<'PreToolUse'>, 'tool_name' | 'tool_input' | 'agent_id'>;

/** What a call of the main thread delegates: a new agent's task, or more work for an agent that has ended. */
export function delegationOf(
  run: Run,
  { tool_name, tool_input, agent_id }: Call,
): Pick<Worker, 'task' | 'agent'> | undefined {
  if (agent_id) return undefined;
  const text = [tool_input.prompt, tool_input.message, tool_input.description].map(asText).join('\n');
  if (isAgentTool(tool_name)) {
    const task = taskNamedIn(run, text);
    // These two agents cannot edit, so what they do is no attempt at the task.
    const isAttempt =
      !/^(Explore|Plan)$/.test(asText(tool_input.subagent_type)) &&
      task?.dependsOn.every((id) => taskOf(run, id)?.status === 'done');
    return { task: isAttempt ? task?.id : undefined };
  }
  const earlier = tool_name === 'SendMessage' && run.workers.findLast(({ agent }) => agent && agent === tool_input.to);
  return earlier && earlier.state !== 'running'
    ? { task: taskNamedIn(run, text)?.id ?? earlier.task, agent: earlier.agent }
    : undefined;
}
