/** Our entries in the client's settings: which there are, which it starts, and which takes an event that is wired twice. */
import { closeSync, existsSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expandPath, settingsPaths } from '../clients/claude-code/paths.cjs';
import { inMainCheckout } from '../files/folders.cjs';
import { parseJsonc } from '../files/jsonc.ts';
import { ensureFolder, listOwn, openOwn, removeOwn } from '../files/own.cjs';
import { readText } from '../files/text-file.ts';
import { libraryDir, stateFoldersOf } from '../project.ts';
import { shortHash } from '../text.ts';
import { asFields, asList, asText, errorCode, type Fields, parseFields } from '../values.ts';

export const TEMPLATE: string = join(libraryDir, 'settings.template.json');

/**
 * One command of ours in a settings file: the launcher, followed by script names. `group` and `index` say where it
 * stands among the event's hooks.
 */
export interface Entry {
  event: string;
  group: number;
  index: number;
  matcher: string;
  launcher: string;
  names: string[];
  /** The entry as it is written. */
  fields: Fields;
  /** Whether another hook has the same group, and so the same matcher. */
  sharesGroup: boolean;
}

export const ourEntries = (text: string, file: string): Entry[] => entriesIn(parseJsonc(text, file));

export function entriesIn(settings: Fields): Entry[] {
  return Object.entries(asFields(settings.hooks)).flatMap(([event, groups]) =>
    asList(groups).flatMap((each, group) => entriesInGroup(asFields(each), event, group)),
  );
}

function entriesInGroup({ hooks, matcher }: Fields, event: string, group: number): Entry[] {
  const all = asList(hooks).map(asFields);
  return all.flatMap((fields, index) => {
    const args = asList(fields.args).map(asText);
    const [launcher = '', ...names] = args[0] === '-e' ? args.slice(2) : args;
    const isForCodex = asText(fields.command).endsWith('hookline/lib/launch.cjs" --codex');
    if (!isForCodex && !/hookline[\\/]lib[\\/]launch\.cjs$/.test(launcher)) return [];
    return { event, group, index, matcher: asText(matcher), launcher, names, fields, sharesGroup: all.length > 1 };
  });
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

/** The file that an entry starts. One with a program for `-e` finds the install beside its settings. */
export function launcherOf({ launcher, fields }: Entry, root: string, settingsFile: string): string {
  const isFound = asList(fields.args)[0] === '-e';
  return isFound ? join(settingsFile, '..', 'hookline', 'lib', 'launch.cjs') : expandPath(launcher, root);
}

/** What a matcher is compared with. */
export const subjectOf = (event: Fields): string =>
  asText(event.tool_name ?? event.source ?? event.trigger ?? event.reason ?? event.prompt ?? event.agent_type);

/** Node's arguments for each of our entries that Claude Code would start at this event. */
export function commandsFor(event: Fields, root: string, settingsFile: string): string[][] {
  // Plain names must match whole, and any other matcher is a regex that may match a part.
  const matches = (matcher: string): boolean =>
    /^\*?$/.test(matcher) || new RegExp(/^[\w|]+$/.test(matcher) ? `^(?:${matcher})$` : matcher).test(subjectOf(event));
  return readEntries(settingsFile)
    .filter((entry) => entry.event === event.hook_event_name && matches(entry.matcher))
    .map((entry) => [launcherOf(entry, root, settingsFile), ...entry.names]);
}

export interface Started extends Entry {
  /** The real path of the launcher's install. */
  install: string;
}

/** Our entries that the client really starts: it skips a file that is not strict JSON, and the launcher must exist. */
export function startedFrom(root: string, settingsFile: string): Started[] {
  const text = existsSync(settingsFile) && statSync(settingsFile).isFile() ? readText(settingsFile) : '';
  if (!text?.includes('launch.cjs')) return [];
  return entriesIn(parseFields(text) ?? {}).flatMap((entry) => {
    const launcher = launcherOf(entry, root, settingsFile);
    if (entry.fields.type !== 'command' || !entry.fields.command || !existsSync(launcher)) return [];
    return { ...entry, install: realpathSync.native(join(launcher, '..', '..')) };
  });
}

/** The same for each kind of settings file that applies in `root`. */
export function startedIn(root: string, ...kinds: ('shared' | 'local' | 'user')[]): Started[] {
  const paths = settingsPaths(root, inMainCheckout(root));
  return kinds.flatMap((kind) => paths[kind]).flatMap((file) => startedFrom(root, file));
}

/**
 * The scripts that another launcher runs for this very event. A local install that a teammate's has replaced is wired
 * in both settings files. The two processes can have the same arguments, so the first to claim the event takes it.
 */
export function takenByTwin(root: string, event: string, input: string): string[] {
  const namesIn = (entries: Started[]): string[] =>
    entries.filter((entry) => entry.event === event).flatMap(({ names }) => names);
  const local = namesIn(startedIn(root, 'local'));
  if (local.length === 0) return [];
  const doubled = namesIn(startedIn(root, 'shared')).filter((name) => local.includes(name));
  return doubled.length === 0 || isFirst(root, input) ? [] : doubled;
}

/** The client starts all commands of an event together, so an older claim is from an earlier event. */
const TOGETHER_MS = 10_000;
const ABANDONED_MS = 600_000;

/** The second process deletes the claim, so that the same event can come again. */
function isFirst(root: string, input: string): boolean {
  const folder = join(stateFoldersOf(root).cache, 'claims');
  const claim = join(folder, shortHash(input));
  try {
    ensureFolder(folder);
    for (const file of listOwn(folder).map((name) => join(folder, name))) {
      const madeAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
      const startedAt = Date.now() - process.uptime() * 1000;
      if (startedAt - madeAt > (file === claim ? TOGETHER_MS : ABANDONED_MS)) removeOwn(file);
    }
    closeSync(openOwn(claim, 'wx'));
    return true;
  } catch (error) {
    // Where no claim can be written, twice is better than never.
    if (errorCode(error) !== 'EEXIST') return true;
    removeOwn(claim);
    return false;
  }
}
