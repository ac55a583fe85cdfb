/** A matcher in the settings spares the process for tools that no script wants. It can fall behind an edit. */
import { join } from 'node:path';
import { readJsonc } from '../files/jsonc.ts';
import { commandLine, installDir, userConfigDir } from '../project.ts';
import { asFields } from '../values.ts';
import { isToolEvent } from './events.ts';
import { eventsOf, isPlainName, toolsOf } from './handlers.ts';
import type { Hook } from './hook.ts';
import type { Outcome } from './run-script.ts';
import { startedFrom, startedLocally, startedShared } from './wired.ts';

/** The matcher that lets through what these scripts want at an event. An empty one lets through everything. */
export function matcherFor(hooks: Hook[], event: string): string {
  const wants = hooks.filter((hook) => eventsOf(hook).includes(event)).map((hook) => toolsOf(hook, event));
  if (wants.includes(undefined)) return '';
  const tools = [...new Set(wants.flatMap((each) => each ?? []))].sort();
  // The client takes plain names whole, and anything else as a regex that may match a part.
  return tools.every(isPlainName) ? tools.join('|') : `^(?:${tools.join('|')})$`;
}

/** Whether a matcher keeps from a script some tool that it wants. */
export function starves(matcher: string, hook: Hook, event: string): boolean {
  if (!matcher || matcher === '*' || !isToolEvent(event) || !eventsOf(hook).includes(event)) return false;
  const alternatives = matcher.replace(/^\^\(\?:(.*)\)\$$/, '$1').split('|');
  const isLetThrough = (tool: string): boolean =>
    tool.split('|').every((part) => alternatives.includes(part)) ||
    (!alternatives.every(isPlainName) && new RegExp(matcher).test(tool));
  return !toolsOf(hook, event)?.every(isLetThrough);
}

/** Names the edited and added scripts that want tools which our matcher keeps from them. The user's own matcher is their choice. */
export function starvedScripts(outcomes: Outcome[], event: string, root: string): string[] {
  const edited = outcomes.filter(({ script }) => !script.isAsShipped);
  if (edited.length === 0 || !isToolEvent(event)) return [];
  const entries = [
    ...startedShared(root),
    ...startedLocally(root),
    ...startedFrom(root, join(userConfigDir(), 'settings.json')),
  ].filter((entry) => entry.event === event && entry.install === installDir);

  return edited.flatMap(({ script: { name }, hook }) => {
    const matcher = entries.find(({ names }) => names.includes(name))?.matcher ?? '';
    if (!hook || !starves(matcher, hook, event)) return [];
    if (matcher !== asFields(readJsonc(join(installDir, 'installed.json'))?.matchers)[event]) return [];
    return `${name} wants tools that the ${event} matcher keeps from it. Run: ${commandLine(root, `enable ${name}`)}`;
  });
}
