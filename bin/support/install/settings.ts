/** Adds our entries to a Claude Code settings file, and takes them out. */
import { isDeepStrictEqual } from 'node:util';
import { putJson, removeJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { readText } from '../../../lib/files/text-file.ts';
import { type Entry, ourEntries, readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { asFields, asList, errorMessage, type Fields, parseFields } from '../../../lib/values.ts';
import type { Receipt, Target } from './target.ts';

/** Script names by event, in the order that they run. */
export type Wiring = Record<string, string[]>;

/**
 * Copilot CLI reads these settings too. It ignores `args`, so it would start a bare `node`, and it denies a tool call
 * whose hook fails. It prefers these keys, which Claude Code ignores.
 */
export const OTHER_CLIENTS = { bash: 'exit 0', powershell: 'exit 0' };

export const isEmptyJson = (text: string): boolean => /^\s*(\{\s*\})?\s*$/.test(text);

const pathOf = ({ event, group, index }: Entry): (string | number)[] => ['hooks', event, group, 'hooks', index];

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

export function without(wiring: Wiring, other: Wiring): Wiring {
  const pairs = Object.entries(wiring).map(([event, names]) => [
    event,
    names.filter((name) => !other[event]?.includes(name)),
  ]);
  return Object.fromEntries(pairs.filter(([, names]) => names?.length));
}

/** Makes our entries run just these scripts. A script that is new to an event joins its first entry. */
export function withWiring(source: string, { settingsFile: file, launch }: Target, wiring: Wiring): string {
  let text = source;
  try {
    const present = wiringOf(ourEntries(source, file));
    for (const event of Object.keys(wiring).filter((each) => !present[each])) {
      text = putJson(text, ['hooks', event, -1], { hooks: [{ args: launch }] });
    }
    const entries = ourEntries(text, file);
    for (const entry of entries) {
      const isFirst = entry === entries.find(({ event }) => event === entry.event);
      const belongs = (name: string): boolean =>
        entry.names.includes(name) || (isFirst && !present[entry.event]?.includes(name));
      const fields = fieldsFor(entry, launch, [...new Set(wiring[entry.event]?.filter(belongs))]);
      if (!isDeepStrictEqual(fields, entry.fields))
        text = putJson(removeJson(text, pathOf(entry)), pathOf(entry), fields);
    }
  } catch (error) {
    throw new Error(`${file}: ${errorMessage(error)}`);
  }
  const emptied = ourEntries(text, file).filter(({ event, names }) => !names.length && wiring[event]?.length !== 0);
  return unwire(text, file, [], emptied);
}

/** The template's fields for the event, with those that the user has set over them. */
function fieldsFor(entry: Entry, launch: string[], names: string[]): Fields {
  const model = readEntries(TEMPLATE).find(({ event }) => event === entry.event)?.fields ?? {};
  const args = [...(entry.launcher.startsWith('$') ? [entry.launcher] : launch), ...names];
  const fields: Fields = { type: 'command', command: 'node', args, timeout: 30, ...model, ...OTHER_CLIENTS };
  Object.assign(fields, entry.fields, { args });
  const hasNewScript = names.some((name) => !entry.names.includes(name));
  if (hasNewScript && Number(fields.timeout) < Number(model.timeout)) fields.timeout = model.timeout;
  // The template's words for the spinner are true only where the checkers are wired.
  if (fields.statusMessage === model.statusMessage && !names.includes('post-edit-diagnostics'))
    delete fields.statusMessage;
  return fields;
}

/** Sets the matcher of an entry's group. An empty one is left out. */
export function withMatcher(text: string, { event, group }: Entry, matcher: string): string {
  const path = ['hooks', event, group, 'matcher'];
  return matcher ? putJson(text, path, matcher) : removeJson(text, path);
}

/** Removes our entries, and the lists that this empties, except those in `keep` (see `stateBefore`). */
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

/** What `remove` needs to restore a settings file that does not have our entries yet. */
export function stateBefore(file: string): Receipt['before'] {
  const text = readText(file);
  const { hooks } = parseJsonc(text ?? '', file);
  const events = Object.entries(asFields(hooks));
  // The user's own empty `hooks` object or event lists must outlast our entries.
  const emptyEvents = events.flatMap(([event, groups]) => (asList(groups).length ? [] : event));
  const emptyLists = hooks && events.length === 0 ? ['hooks'] : emptyEvents;
  return { text: isEmptyJson(text ?? '') ? (text ?? null) : undefined, emptyLists };
}
