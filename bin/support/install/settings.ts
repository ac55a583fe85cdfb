/** Adds our entries to a Claude Code settings file, and takes them out. */
import { putJson, removeJson } from '../../../lib/files/json-edit.ts';
import { parseJsonc } from '../../../lib/files/jsonc.ts';
import { readText } from '../../../lib/files/text-file.ts';
import { type Entry, logKeeper, ourEntries, readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { asFields, asList, errorMessage, type Fields, parseFields } from '../../../lib/values.ts';
import type { Receipt } from './target.ts';

/** Script names by event, in the order that they run. */
export type Wiring = Record<string, string[]>;

/**
 * Copilot CLI reads these settings too. It ignores `args`, so it would start a bare `node`, and it denies a tool call
 * whose hook fails. It prefers these keys, which Claude Code ignores.
 */
const OTHER_CLIENTS = { bash: 'exit 0', powershell: 'exit 0' };

/** The keys of `OTHER_CLIENTS` that an entry lacks. */
export const keysLacking = ({ fields }: Entry): string[] =>
  Object.keys(OTHER_CLIENTS).filter((key) => !(key in fields));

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

/** Adds the scripts that are not wired yet, each before the first script that follows it in the template. */
export function wire(source: string, file: string, launcher: string, additions: Wiring): string {
  let text = refreshEntries(source, file, launcher);
  try {
    for (const [event, names] of Object.entries(additions)) {
      text = withEntry(text, file, event, launcher);
      for (const name of names) text = withScript(text, file, event, name);
    }
    // The runtime has to hear of each start and compaction, whichever scripts are wired.
    return withStatusMessages(withEntry(text, file, 'SessionStart', launcher), file);
  } catch (error) {
    throw new Error(`${file}: ${errorMessage(error)}`);
  }
}

const entriesAt = (text: string, file: string, event: string): Entry[] =>
  ourEntries(text, file).filter((entry) => entry.event === event);
const modelFor = (event: string): Entry | undefined => readEntries(TEMPLATE).find((entry) => entry.event === event);

function withEntry(text: string, file: string, event: string, launcher: string): string {
  if (entriesAt(text, file, event).length > 0) return text;
  const hook = { type: 'command', command: 'node', args: [launcher], timeout: modelFor(event)?.fields.timeout ?? 30 };
  return putJson(text, ['hooks', event, -1], { hooks: [{ ...hook, ...OTHER_CLIENTS }] });
}

function withScript(text: string, file: string, event: string, name: string): string {
  const entries = entriesAt(text, file, event);
  const [entry] = entries;
  if (!entry || entries.some(({ names }) => names.includes(name))) return text;

  const model = modelFor(event);
  const order = model?.names ?? [];
  const follows = (other: string): boolean => {
    if (order.includes(name)) return order.indexOf(other) > order.indexOf(name);
    // A user's own script goes before the one that closes the log.
    return event === 'SessionEnd' && other === logKeeper();
  };
  const next = entry.names.findIndex(follows);
  const wired = putJson(text, [...pathOf(entry), 'args', next < 0 ? -1 : next + 1], name);
  const timeout = model?.fields.timeout;
  return Number(entry.fields.timeout) < Number(timeout)
    ? putJson(wired, [...pathOf(entry), 'timeout'], timeout)
    : wired;
}

/** The template's words for the spinner are true only where the checkers are wired. The user's own words stay. */
function withStatusMessages(source: string, file: string): string {
  let text = source;
  for (const entry of ourEntries(source, file)) {
    const path = [...pathOf(entry), 'statusMessage'];
    const ours = modelFor(entry.event)?.fields.statusMessage;
    const { statusMessage } = entry.fields;
    const isTrue = entry.names.includes('post-edit-diagnostics');
    if (ours && isTrue && statusMessage === undefined) text = putJson(text, path, ours);
    if (ours && !isTrue && statusMessage === ours) text = removeJson(text, path);
  }
  return text;
}

/** Sets the matcher of an entry's group. An empty one is left out. */
export function withMatcher(text: string, { event, group }: Entry, matcher: string): string {
  const path = ['hooks', event, group, 'matcher'];
  return matcher ? putJson(text, path, matcher) : removeJson(text, path);
}

function refreshEntries(source: string, file: string, launcher: string): string {
  let text = source;
  for (const entry of ourEntries(source, file)) {
    // An absolute path goes out of date when the folder moves.
    if (entry.launcher !== launcher && !entry.launcher.startsWith('$')) {
      text = putJson(removeJson(text, [...pathOf(entry), 'args', 0]), [...pathOf(entry), 'args', 0], launcher);
    }
    for (const [key, value] of Object.entries(OTHER_CLIENTS)) {
      if (!(key in entry.fields)) text = putJson(text, [...pathOf(entry), key], value);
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
  return withStatusMessages(unwire(text, file, [], emptied), file);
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

/** What `remove` needs to restore a settings file that does not have our entries yet. */
export function stateBefore(file: string): Receipt['before'] {
  const text = readText(file);
  const isEmpty = Object.keys(parseJsonc(text ?? '', file)).length === 0;
  return { text: isEmpty ? (text ?? null) : undefined, emptyLists: emptyLists(text ?? '', file) };
}

/** The user's own empty `hooks` object or event lists, which must outlast our entries. */
function emptyLists(text: string, file: string): string[] {
  const { hooks } = parseJsonc(text, file);
  const events = Object.entries(asFields(hooks));
  return hooks && events.length === 0
    ? ['hooks']
    : events.flatMap(([event, groups]) => (asList(groups).length ? [] : event));
}
