/** From a file's text to tasks with unique ids, dependencies that exist, keys and warnings. */
import { redact } from '../../../redact.ts';
import { oneLine } from '../../../text.ts';
import type { MarkdownParser } from '../../markdown/index.ts';
import { verificationIn } from '../../plans/index.ts';
import type { ListedTask, TaskList } from '../task-list.ts';
import { allOf } from './checks.ts';
import { collect } from './collect.ts';
import { findCycle, resolveDependencies } from './dependencies.ts';
import type { Entry, ListFile } from './entry.ts';
import { readJson } from './json.ts';
import { entryFinder, keysOf, parseKey } from './keys.ts';
import { readMarkdown } from './markdown.ts';
import { quoted } from './status.ts';

const isJson = (file: string): boolean => /\.jsonc?$/i.test(file);

export function understand(list: ListFile, parse: MarkdownParser): TaskList {
  const { file } = list;
  const reading = isJson(file) ? readJson(list) : readMarkdown(list, parse);
  const { entries, branchName, rules } = reading;
  const expected = isJson(file)
    ? 'a list of objects, alone or under "userStories", "stories", "tasks" or "features"'
    : 'lines such as "- [ ] Add the parser", or headings such as "### Task 1: Add the parser". Table rows and bullets with no box are not read';
  if (entries.length === 0) throw new Error(`${file} has no tasks. Expected ${expected}.`);

  makeIdsUnique(entries);
  const dependencies = resolveDependencies(entries);
  const cycle = findCycle(dependencies);
  if (cycle) throw new Error(`${file} has a dependency cycle: ${cycle.map(({ id }) => id).join(' → ')}.`);

  const keys = keysOf(reading);
  const tasks = entries.map((entry): ListedTask => {
    const { id, title, state, details, check } = entry;
    const dependsOn = dependencies.get(entry)?.map((other) => other.id) ?? [];
    return { id, title, state, details, dependsOn, check, key: keys.get(entry) as string };
  });
  const entryOf = entryFinder(reading);
  const find = (key: string): ListedTask | undefined => tasks[entries.indexOf(entryOf(key) as Entry)];
  const warnings = [...reading.warnings, ...warningsAbout(entries)].map((warning) => oneLine(redact(warning)));
  const verification = allOf(verificationIn(parse(rules)));
  return { tasks, warnings, branchName, rules: rules || undefined, verification, find };
}

/** The text with one task marked. Nothing if the key finds none. A fault elsewhere in the list does not stop it. */
export function withTick(list: ListFile, parse: MarkdownParser, key: string, ticked: boolean): string | undefined {
  const parsed = parseKey(key);
  const reading = isJson(list.file) ? readJson(list, parsed?.tag) : readMarkdown(list, parse, !parsed);
  return entryFinder(reading)(key)?.marked(ticked);
}

/** The second task with the id A becomes A-2. */
function makeIdsUnique(entries: Entry[]): void {
  const byId = collect(entries, ({ id }) => [id]);
  for (const [id, [, ...doubles]] of byId) {
    let copy = 2;
    for (const entry of doubles) {
      while (byId.has(`${id}-${copy}`)) copy++;
      entry.id = `${id}-${copy++}`;
      entry.oddities.push('Renamed, because an earlier task has the same id');
    }
  }
}

/** One sentence per oddity. Of a finished task, only a doubt that it is finished matters. */
function warningsAbout(entries: Entry[]): string[] {
  const byOddity = collect(entries, ({ state, oddities }) => {
    if (state === 'skipped') return ['Skipped, as the list says'];
    return state === 'open' ? oddities : oddities.filter((oddity) => oddity.startsWith('Taken as done'));
  });
  const nameOf = ({ id, title }: Entry): string => `${id} ${quoted(title)}`;
  return [...byOddity].map(([oddity, affected]) => `${oddity}: ${affected.map(nameOf).join(', ')}.`);
}
