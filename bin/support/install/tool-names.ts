/** Finds the tools that a script spells in the wrong case. The client never calls those, so the script stays silent. */

import { AGENT_TOOLS, EDIT_TOOLS, SHELL_TOOLS } from '../../../lib/clients/claude-code/tools.ts';
import { eventsOf, toolsOf } from '../../../lib/runtime/handlers.ts';
import type { Hook } from '../../../lib/runtime/hook.ts';

/** A name that is like none of these may be a newer client's tool, so it is let be. */
const KNOWN_TOOLS = [
  ...[...SHELL_TOOLS, ...EDIT_TOOLS, ...AGENT_TOOLS],
  ...['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch', 'Skill', 'SendMessage', 'AskUserQuestion'],
  ...['EnterPlanMode', 'ExitPlanMode', 'EnterWorktree', 'ExitWorktree'],
  ...['TodoWrite', 'TaskCreate', 'TaskUpdate', 'TaskGet', 'TaskList', 'TaskStop'],
];

/** A warning for each. */
export function miscasedTools(name: string, hook: Hook): string[] {
  const patterns = eventsOf(hook).flatMap((event) => toolsOf(hook, event) ?? []);
  const declared = new Set(patterns.flatMap((pattern) => pattern.split('|')));
  return [...declared].flatMap((tool) => {
    const meant = KNOWN_TOOLS.find((known) => known.toLowerCase() === tool.toLowerCase());
    if (!meant || meant === tool) return [];
    return `${name} wants the tool "${tool}", but tool names are case-sensitive. Did you mean "${meant}"?`;
  });
}
