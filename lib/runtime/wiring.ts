/** Reads our entries in a settings file, and says which matcher a list of scripts needs. */
import { join } from 'node:path';
import { parseJsonc } from '../files/jsonc.ts';
import { readText } from '../files/text-file.ts';
import { installDir } from '../project.ts';
import { asFields, asList, asText } from '../values.ts';
import { isToolEvent } from './events.ts';
import { eventsOf, isPlainName, toolsOf } from './handlers.ts';
import type { Hook } from './hook.ts';

export const TEMPLATE: string = join(installDir, 'settings.template.json');

export interface Entry {
  event: string;
  group: number;
  index: number;
  matcher: string;
  launcher: string;
  names: string[];
  timeout: unknown;
}

export function ourEntries(text: string, file: string): Entry[] {
  return Object.entries(asFields(parseJsonc(text, file).hooks)).flatMap(([event, groups]) =>
    asList(groups)
      .map(asFields)
      .flatMap(({ hooks, matcher }, group) =>
        asList(hooks)
          .map(asFields)
          .flatMap(({ args, timeout }, index) => {
            const [launcher = '', ...names] = asList(args).map(asText);
            if (!/hookline[\\/]lib[\\/]launch\.cjs$/.test(launcher)) return [];
            return { event, group, index, matcher: asText(matcher), launcher, names, timeout };
          }),
      ),
  );
}

export const readEntries = (file: string): Entry[] => ourEntries(readText(file) ?? '', file);

/** The script that closes the log is the last one at SessionEnd. With it switched off, nothing is logged. */
export function logKeeper(): string {
  return (
    readEntries(TEMPLATE)
      .find(({ event }) => event === 'SessionEnd')
      ?.names.at(-1) ?? ''
  );
}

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
