/** Our entries in a Claude Code settings file: for each event, one launcher followed by script names. */
import { join } from 'node:path';
import { putJson, removeJson } from '../files/json-edit.ts';
import { parseJsonc } from '../files/jsonc.ts';
import { readText } from '../files/text-file.ts';
import { installDir } from '../project.ts';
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
}

export const TEMPLATE = join(installDir, 'settings.template.json');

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
  let text = source;
  // An absolute path goes out of date when the folder moves.
  for (const entry of ourEntries(source, file).filter(
    (entry) => entry.launcher !== launcher && !entry.launcher.startsWith('$'),
  )) {
    text = putJson(removeJson(text, [...pathOf(entry), 'args', 0]), [...pathOf(entry), 'args', 0], launcher);
  }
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
          text = putJson(text, ['hooks', event, -1], { hooks: [hook] });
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

/** Removes our entries, and the lists that this empties, except those in `keep` (see `emptyLists`). */
export function unwire(source: string, file: string, keep: string[]): string {
  let text = source;
  for (const { event, group, index } of ourEntries(source, file).reverse()) {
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
