/** Finds the events and tools that a script misspells. The client never sends those, so the script stays silent. */
import { KNOWN_TOOLS } from '../../../lib/clients/claude-code/tools.ts';
import { eventsOf, toolsOf, unknownHandlers } from '../../../lib/runtime/handlers.ts';
import type { Hook } from '../../../lib/runtime/hook.ts';
import { type Finding, problem, warning } from '../doctor/finding.ts';

export async function findSlips(name: string, hook: Hook): Promise<Finding[]> {
  const unknown = await unknownHandlers(hook);
  const findings = unknown.map(({ isMisspelt, message }) => (isMisspelt ? problem : warning)(`${name}: ${message}`));
  const patterns = eventsOf(hook).flatMap((event) => toolsOf(hook, event) ?? []);
  for (const tool of new Set(patterns.flatMap((pattern) => pattern.split('|')))) {
    // A name that is like no known one may be a newer client's tool.
    const meant = KNOWN_TOOLS.find((known) => known !== tool && known.toLowerCase() === tool.toLowerCase());
    const slip = `${name} wants the tool "${tool}", but tool names are case-sensitive.`;
    if (meant) findings.push(warning(`${slip} Did you mean "${meant}"?`));
  }
  return findings;
}
