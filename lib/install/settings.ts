/** Our entries in a Claude Code settings file: for each event, one launcher followed by script names. */
import { join } from 'node:path';
import { putJson, removeJson } from '../files/json-edit.ts';
import { parseJsonc } from '../files/jsonc.ts';
import { readText } from '../files/text-file.ts';
import { installDir } from '../project.ts';
import { isLauncher } from '../runtime/wired.ts';
import { asFields, asList, asText, errorMessage, type Fields, parseFields } from '../values.ts';

/** Script names by event, in the order that they run. */
export type Wiring = Record<string, string[]>;

export interface Entry {
  event: string;
  group: number;
  index: number;
  matcher: string;
  launcher: string;
  names: string[];
  timeout: unknown;
  /** The keys of `OTHER_CLIENTS` that it lacks. */
  lacks: string[];
}

/**
 * Copilot CLI reads these settings too. It ignores `args`, so it would start a bare `node`, and it denies a tool call
 * whose hook fails. It prefers these keys, which Claude Code ignores.
 */
const OTHER_CLIENTS = { bash: 'exit 0', powershell: 'exit 0' };

export const TEMPLATE = join(installDir, 'settings.template.json');

export function ourEntries(text: string, file: string): Entry[] {
  return Object.entries(asFields(parseJsonc(text, file).hooks)).flatMap(([event, groups]) =>
    asList(groups)
      .map(asFields)
      .flatMap(({ hooks, matcher }, group) =>
        asList(hooks)
          .map(asFields)
          .flatMap((hook, index) => {
            const [launcher = '', ...names] = asList(hook.args).map(asText);
            if (!isLauncher(launcher)) return [];
            const lacks = Object.keys(OTHER_CLIENTS).filter((key) => !(key in hook));
            return { event, group, index, matcher: asText(matcher), launcher, names, timeout: hook.timeout, lacks };
          }),
      ),
  );
}

const pathOf = ({ event, group, index }: Entry): (string | number)[] => ['hooks', event, group, 'hooks', index];

export const readEntries = (file: string): Entry[] => ourEntries(readText(file) ?? '', file);

/** We keep a settings file's comments, but the client takes strict JSON only, and says nothing when it skips one. */
export function strictnessProblem(file: string): string | undefined {
  const text = readText(file)?.trim();
  if (!text || parseFields(text)) return undefined;
  return `${file} has comments or trailing commas. Claude Code ignores the whole file until you remove them.`;
}

export function wiringOf(entries: Entry[]): Wiring {
  const wiring: Wiring = {};
  for (const { event, names } of entries) wiring[event] = [...(wiring[event] ?? []), ...names];
  return wiring;
}

/** Adds the scripts that are not wired yet, each before the first script that follows it in the template. */
export function wire(source: string, file: string, launcher: string, additions: Wiring): string {
  const template = readEntries(TEMPLATE);
  let text = refreshEntries(source, file, launcher);
  for (const [event, names] of Object.entries(additions)) {
    const model = template.find((entry) => entry.event === event);
    const order = model?.names ?? [];
    for (const name of names) {
      const entries = ourEntries(text, file).filter((entry) => entry.event === event);
      if (entries.some((entry) => entry.names.includes(name))) continue;
      const [entry] = entries;
      try {
        if (!entry) {
          const hook = { type: 'command', command: 'node', args: [launcher, name], timeout: model?.timeout ?? 30 };
          text = putJson(text, ['hooks', event, -1], { hooks: [{ ...hook, ...OTHER_CLIENTS }] });
          continue;
        }
        const path = pathOf(entry);
        const next = entry.names.findIndex(
          (other) => order.includes(name) && order.indexOf(other) > order.indexOf(name),
        );
        // A user's own script goes before the entry that closes the log.
        const last = event === 'SessionEnd' ? entry.names.indexOf('capture-session-event') : -1;
        const place = next >= 0 ? next : last;
        text = putJson(text, [...path, 'args', place < 0 ? -1 : place + 1], name);
        if (Number(entry.timeout) < Number(model?.timeout)) text = putJson(text, [...path, 'timeout'], model?.timeout);
      } catch (error) {
        throw new Error(`${file}: ${errorMessage(error)}`);
      }
    }
  }
  return text;
}

function refreshEntries(source: string, file: string, launcher: string): string {
  let text = source;
  for (const entry of ourEntries(source, file)) {
    // An absolute path goes out of date when the folder moves.
    if (entry.launcher !== launcher && !entry.launcher.startsWith('$')) {
      text = putJson(removeJson(text, [...pathOf(entry), 'args', 0]), [...pathOf(entry), 'args', 0], launcher);
    }
    for (const [key, value] of Object.entries(OTHER_CLIENTS)) {
      if (entry.lacks.includes(key)) text = putJson(text, [...pathOf(entry), key], value);
    }
  }
  return text;
}

/** Takes the scripts of `wiring` out of our entries, and removes the entries that this empties. */
export function unwireScripts(source: string, file: string, wiring: Wiring): string {
  let text = source;
  for (const entry of ourEntries(source, file)) {
    for (const [index, name] of [...entry.names.entries()].reverse()) {
      if (wiring[entry.event]?.includes(name)) text = removeJson(text, [...pathOf(entry), 'args', index + 1]);
    }
  }
  const emptied = ourEntries(text, file).filter(({ names }) => names.length === 0);
  return unwire(text, file, [], emptied);
}

/** Removes our entries, and the lists that this empties, except those in `keep` (see `emptyLists`). */
export function unwire(source: string, file: string, keep: string[], entries = ourEntries(source, file)): string {
  let text = source;
  for (const { event, group, index } of entries.toReversed()) {
    const hooks = (): Fields => asFields(parseJsonc(text, file).hooks);
    text = removeJson(text, ['hooks', event, group, 'hooks', index]);
    if (asList(asFields(asList(hooks()[event])[group]).hooks).length) continue;
    text = removeJson(text, ['hooks', event, group]);
    if (asList(hooks()[event]).length || keep.includes(event)) continue;
    text = removeJson(text, ['hooks', event]);
    if (Object.keys(hooks()).length === 0 && !keep.includes('hooks')) text = removeJson(text, ['hooks']);
  }
  return text;
}

/** The user's own empty `hooks` object or event lists, which must outlast our entries. */
export function emptyLists(text: string, file: string): string[] {
  const { hooks } = parseJsonc(text, file);
  const events = Object.entries(asFields(hooks));
  return hooks && events.length === 0
    ? ['hooks']
    : events.flatMap(([event, groups]) => (asList(groups).length ? [] : event));
}
