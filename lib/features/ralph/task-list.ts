/** Reads and ticks the user's task list: a Markdown checklist or a prd.json. */
import { resolve } from 'node:path';
import { putJson } from '../../files/json-edit.ts';
import { parseJsonc } from '../../files/jsonc.ts';
import { editText, MIXED, readText } from '../../files/text-file.ts';
import { isCopyOf, redact } from '../../redact.ts';
import { asFields, asList, asText } from '../../values.ts';
import { type Item, parseMarkdown, plainText, setBox } from '../markdown/index.ts';

export interface ListedTask {
  id: string;
  title: string;
  /** What the list says about it, for the worker. */
  details: string;
  dependsOn: string[];
  check?: string;
  ticked: boolean;
  /** Finds the task again after the file has been edited around it. */
  key: string;
}

/** In the order to work on them. Throws an error that says what to mend. */
export async function readTaskList(root: string, file: string): Promise<ListedTask[]> {
  const text = readText(resolve(root, file));
  if (text === undefined) throw new Error(`There is no file ${file}.`);
  // PowerShell's `>>` appends UTF-16 to any file.
  if (text.includes('\0')) throw new Error(`${file} cannot be read: ${MIXED}.`);
  const tasks = isJson(file) ? stories(text, file) : (await checklist(text)).tasks;
  if (tasks.length === 0) {
    throw new Error(
      `${file} has no tasks. Expected ${isJson(file) ? 'a "userStories" list' : 'lines such as "- [ ] Add the parser"'}.`,
    );
  }
  checkDependencies(tasks, file);
  return tasks;
}

/** Sets one task's box, and the boxes above it that this completes. False if the task is no longer in the file. */
export async function tick(root: string, file: string, key: string, ticked: boolean, triesLeft = 20): Promise<boolean> {
  const path = resolve(root, file);
  const before = readText(path) ?? '';
  const after = isJson(file) ? withStory(before, file, key, ticked) : await withBox(before, key, ticked);
  let isUnchanged = true;
  editText(path, (text) => {
    isUnchanged = text === before;
    return isUnchanged ? (after ?? text) : text;
  });
  if (isUnchanged) return after !== undefined;
  if (triesLeft === 0) throw new Error('another program keeps changing it');
  return tick(root, file, key, ticked, triesLeft - 1);
}

/** A stored key is masked by the rules of the release that started the run. */
export function hasKey(task: ListedTask, key: string): boolean {
  return task.key === key || isCopyOf(key, task.title + /(?: #\d+)?$/.exec(task.key)?.[0]);
}

const isJson = (file: string): boolean => /\.jsonc?$/i.test(file);

function stories(text: string, file: string): ListedTask[] {
  const listed = asList(parseJsonc(text, file).userStories).map(asFields);
  const priorityOf = (index: number): number => Number(/\d+/.exec(String(listed[index]?.priority))?.[0] ?? 1e9);
  const tasks = listed.map((story, index) => {
    const id = String(story.id ?? `T${index + 1}`);
    const criteria = [story.acceptanceCriteria ?? []].flat().map((line) => `- ${asText(line)}`);
    if (story.check != null && typeof story.check !== 'string')
      throw new Error(`${file}: the "check" of ${id} must be a string.`);
    const task: ListedTask = {
      id,
      title: asText(story.title) || id,
      details: [asText(story.description), ...criteria, asText(story.notes)].filter(Boolean).join('\n'),
      dependsOn: [story.dependsOn ?? []].flat().map(String),
      check: asText(story.check).trim() || undefined,
      ticked: /^true$/i.test(String(story.passes)),
      key: id,
    };
    return { task, priority: priorityOf(index) };
  });
  return tasks.sort((a, b) => a.priority - b.priority).map(({ task }) => task);
}

function withStory(text: string, file: string, key: string, ticked: boolean): string | undefined {
  const listed = asList(parseJsonc(text, file).userStories).map(asFields);
  const index = listed.findIndex((story, place) => String(story.id ?? `T${place + 1}`) === key);
  if (index < 0) return undefined;
  return (listed[index]?.passes === true) === ticked ? text : putJson(text, ['userStories', index, 'passes'], ticked);
}

const ID =
  /^\[?([A-Z][A-Z0-9]*(?:[-_][A-Z]*\d+)+(?:\.\d+)*|T\d+(?:\.\d+)*|\d+(?:\.\d+)+)\]?(?:[:.)]\s*|\s+(?:[-–—]\s+)?)/;
const LABELLED_ID = /^([A-Za-z]+\d+|\d+)[:.)]\s+/;
const DEPENDS = /\b(dependsOn\b|depends[ _-]on:|(?<=\()depends on\b|dependencies:)[:=\s]*([^)\n;]*)/i;
const CHECK =
  /(?:^\s*(?:[-*+] )?|[(,;—–|] ?| - )\**[Cc]heck\**:\**\s*`([^`\n]+)`|^\s*(?:[-*+] )?check:\s*([^`\n]+)$|\(check: ([^`\n]+)\)\s*$/m;

/** The tasks are the boxes with no box below them. A box above passes its check and dependencies down. */
async function checklist(text: string): Promise<{ tasks: ListedTask[]; leaves: Item[] }> {
  const { lines, items } = await parseMarkdown(text);
  const boxes = items.filter((item) => item.ticked !== undefined && item.text);
  const parents = new Set(boxes.flatMap(boxesAbove));
  const leaves = boxes.filter((box) => !parents.has(box));
  const ownText = (box: Item): string[] =>
    lines.slice(box.line, parents.has(box) ? boxes[boxes.indexOf(box) + 1]?.line : box.end);
  const labelOf = (box: Item): RegExpExecArray | null =>
    ID.exec(plainText(box.text)) ?? LABELLED_ID.exec(plainText(box.text));

  const labels = new Set(boxes.map((box) => labelOf(box)?.[1]));
  const ids = leaves.map(
    (box, index) => labelOf(box)?.[1] ?? (labels.has(`T${index + 1}`) ? `L${box.line + 1}` : `T${index + 1}`),
  );
  /** A name may be a task's id, the id of a box above several, or a task's number. */
  const named = (name: string): string[] => {
    const isIt = (id: string | undefined): boolean => id?.toLowerCase() === name.toLowerCase();
    const found = ids.filter(
      (id, index) => isIt(id) || boxesAbove(leaves[index] as Item).some((box) => isIt(labelOf(box)?.[1])),
    );
    return found.length ? found : ids.filter((id) => id === `T${name}`);
  };
  const dependenciesOf = (box: Item, earlier: string[]): string[] => {
    const [, label = '', list = ''] = DEPENDS.exec(plainText(ownText(box).join('\n'))) ?? [];
    if (/^all (previous|earlier|above)/i.test(list)) return earlier;
    const names = (list.split(/\bcheck:|\(/)[0]?.match(/\w[\w.-]*\w|\w/g) ?? []).filter(
      (name) => !/^(none|and|tasks?|steps?|n|a)$/i.test(name),
    );
    // "Dependencies: react, zod" is prose, so there only what looks like an id has to exist.
    const mayBeProse = /^(dependencies|depends on)/i.test(label);
    return names.flatMap((name) => {
      const found = named(name);
      if (found.length) return found;
      return mayBeProse && !ID.test(`${name} `) ? [] : name;
    });
  };

  const seen = new Map<string, number>();
  const tasks = leaves.map((box, index): ListedTask => {
    const family = [box, ...boxesAbove(box)];
    const title = plainText(box.text)
      .slice(labelOf(box)?.[0].length ?? 0)
      .replace(/\s*\((?:depends|check:).*\)$/i, '');
    const key = labelOf(box)?.[1] ?? redact(title);
    seen.set(key, (seen.get(key) ?? 0) + 1);
    const earlier = (member: Item): string[] => ids.filter((_, place) => (leaves[place] as Item).line < member.line);
    return {
      id: ids[index] as string,
      title,
      details: [...boxesAbove(box).map((above) => `Part of: ${plainText(above.text)}`), ...ownText(box).slice(1)]
        .join('\n')
        .trimEnd(),
      dependsOn: [
        ...new Set(
          family.flatMap((member) =>
            DEPENDS.test(plainText(ownText(member).join('\n'))) ? dependenciesOf(member, earlier(member)) : [],
          ),
        ),
      ],
      check: family
        .map((member) => CHECK.exec(ownText(member).join('\n'))?.slice(1).find(Boolean)?.trim())
        .find(Boolean),
      ticked: box.ticked === true,
      key: `${key} #${seen.get(key)}`,
    };
  });
  return { tasks, leaves };
}

function boxesAbove({ parent }: Item): Item[] {
  return parent ? [...(parent.ticked === undefined ? [] : [parent]), ...boxesAbove(parent)] : [];
}

async function withBox(text: string, key: string, ticked: boolean): Promise<string | undefined> {
  const { tasks, leaves } = await checklist(text);
  const box = leaves[tasks.findIndex((task) => hasKey(task, key))];
  if (!box) return undefined;
  const isComplete = (above: Item): boolean =>
    leaves.every((leaf) => leaf === box || leaf.ticked || !boxesAbove(leaf).includes(above));
  const changed = [box, ...(ticked ? boxesAbove(box).filter(isComplete) : [])].filter((item) => item.ticked !== ticked);
  return changed.reduce((result, { line }) => setBox(result, line, ticked), text);
}

function checkDependencies(tasks: ListedTask[], file: string): void {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const twice = tasks.find((task) => byId.get(task.id) !== task);
  if (twice) throw new Error(`${file} has two tasks with the id ${twice.id}.`);
  const cleared = new Set<string>();
  const follow = (id: string, path: string[]): void => {
    if (cleared.has(id)) return;
    const task = byId.get(id);
    if (!task) throw new Error(`${file}: ${path.at(-1)} depends on "${id}", which is not in the list.`);
    if (path.includes(id))
      throw new Error(`${file} has a dependency cycle: ${[...path.slice(path.indexOf(id)), id].join(' → ')}.`);
    for (const next of task.dependsOn) follow(next, [...path, id]);
    cleared.add(id);
  };
  for (const { id } of tasks) follow(id, []);
}
