/** From a file's text to tasks with unique ids, dependencies that exist, keys and warnings. */
import { redact } from '../../../redact.ts';
import { oneLine } from '../../../text.ts';
import type { ListedTask } from '../task-list.ts';
import { collect } from './collect.ts';
import { findCycle, resolveDependencies } from './dependencies.ts';
import type { Entry, Reading, State } from './entry.ts';
import { readJson } from './json.ts';
import { keysOf, tagIn, targetFinder } from './keys.ts';
import { readMarkdown } from './markdown.ts';
import { verificationIn } from './verification.ts';

interface Understood {
  tasks: (Omit<ListedTask, 'ticked'> & { state: State; isMeantBy(key: string): boolean })[];
  warnings: string[];
  branchName?: string;
  rules?: string;
  verification?: string;
}

export async function understand(root: string, file: string, text: string): Promise<Understood> {
  const reading = await read(root, file, text);
  const { entries, branchName, rules } = reading;
  if (entries.length === 0) {
    const expected = isJson(file)
      ? 'a list of objects, alone or under "userStories", "stories", "tasks" or "features"'
      : 'lines such as "- [ ] Add the parser", or headings such as "### Task 1: Add the parser"';
    throw new Error(`${file} has no tasks. Expected ${expected}.`);
  }

  makeIdsUnique(entries);
  const dependencies = resolveDependencies(entries);
  const cycle = findCycle(dependencies);
  if (cycle) throw new Error(`${file} has a dependency cycle: ${cycle.map(({ id }) => id).join(' → ')}.`);

  const keys = keysOf(reading);
  const find = targetFinder(reading);
  const tasks = entries.map((entry) => ({
    id: entry.id,
    title: entry.title,
    state: entry.state,
    details: entry.details,
    dependsOn: (dependencies.get(entry) ?? []).map(({ id }) => id),
    check: entry.check,
    key: keys.get(entry) as string,
    isMeantBy: (key: string): boolean => find(key)?.entry === entry,
  }));
  const warnings = [...reading.warnings, ...warningsAbout(entries)].map((warning) => oneLine(redact(warning)));
  return { tasks, warnings, branchName, rules: rules || undefined, verification: await verificationIn(rules) };
}

/** The text with one task marked. Nothing if the key finds none. A fault elsewhere in the list does not stop it. */
export async function withTick(
  root: string,
  file: string,
  text: string,
  key: string,
  ticked: boolean,
): Promise<string | undefined> {
  const reading = await read(root, file, text, tagIn(key));
  return targetFinder(reading)(key)?.marked(ticked);
}

const isJson = (file: string): boolean => /\.jsonc?$/i.test(file);

async function read(root: string, file: string, text: string, tag?: string): Promise<Reading> {
  return isJson(file) ? readJson(root, file, text, tag) : readMarkdown(file, text);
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
  // A secret that is cut in half would not be recognised, so it is masked first.
  const nameOf = ({ id, title }: Entry): string => `${id} "${oneLine(redact(title), 50)}"`;
  return [...byOddity].map(([oddity, affected]) => `${oddity}: ${affected.map(nameOf).join(', ')}.`);
}
