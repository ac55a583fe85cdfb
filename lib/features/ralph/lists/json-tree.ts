/** Finds where a JSON file keeps its tasks: at the top, under a name, inside phases, or under one of Taskmaster's tags. */
import { dirname, join } from 'node:path';
import type { JSONPath } from 'jsonc-parser';
import { parseJsonc } from '../../../files/jsonc.ts';
import { readText } from '../../../files/text-file.ts';
import { isCopyOf } from '../../../redact.ts';
import { asFields, asText, type Fields, isFields, parseFields } from '../../../values.ts';

/** A task, or a group of them. */
export interface JsonNode {
  fields: Fields;
  path: JSONPath;
  parent?: JsonNode;
  children: JsonNode[];
}

export interface JsonTree {
  nodes: JsonNode[];
  /** The object around the list. */
  holder: Fields;
  tag?: string;
  warnings: string[];
}

/** The names of lists, in order of preference. */
const TASK_LISTS = [
  'userstories',
  'stories',
  'subtasks',
  'tasks',
  'features',
  'items',
  'todos',
  'issues',
  'requirements',
];
const GROUP_LISTS = ['epics', 'phases', 'milestones', 'sprints'];
export const FLAG = /^(?:passes|passed|passing|done|completed?|implemented|is_?(?:done|completed?))$/i;
export const STATUS = /^(?:status|state)$/i;

export function treeOf(path: string, file: string, text: string, wantedTag?: string): JsonTree {
  const value = parseAny(text, file);
  if (Array.isArray(value)) return { nodes: nodesIn(value, []), holder: {}, warnings: strays(value) };

  const top = asFields(value);
  if (listNames(top).length > 0) return treeIn(top, []);
  const tags = Object.keys(top).filter((name) => listNames(asFields(top[name])).length > 0);
  if (tags.length === 0) return { nodes: [], holder: top, warnings: [] };

  const tag = wantedTag ? tags.find((name) => isCopyOf(wantedTag, name)) : chooseTag(tags, path, file);
  if (!tag) return { nodes: [], holder: top, warnings: [] };
  const tree = treeIn(asFields(top[tag]), [tag]);
  const others = tags.filter((name) => name !== tag);
  if (others.length > 0) tree.warnings.push(`Only the tag "${tag}" is read, and not: ${others.join(', ')}.`);
  return { ...tree, holder: { ...top, ...tree.holder }, tag };
}

/** `parseJsonc` takes only objects. Wrapping keeps the line numbers of its errors. */
function parseAny(text: string, file: string): unknown {
  const start = text.replace(/^(?:\s|\/\/.*|\/\*[^*]*\*\/){0,1000}/, '');
  return start.startsWith('[') ? parseJsonc(`{"list":${text}\n}`, file).list : parseJsonc(text, file);
}

/** Taskmaster keeps the tag in use in a file beside its `tasks` folder. */
function chooseTag(tags: string[], path: string, file: string): string {
  if (tags.length === 1) return tags[0] as string;
  const current = asText(parseFields(readText(join(dirname(path), '..', 'state.json')) ?? '')?.currentTag);
  const tag = [current, 'master'].find((name) => tags.includes(name));
  if (tag) return tag;
  throw new Error(
    `${file} holds several lists (${tags.join(', ')}). Choose one with \`task-master use-tag NAME\`, or give each its own file.`,
  );
}

function treeIn(holder: Fields, path: JSONPath): JsonTree {
  const lists = listNames(holder).map((name) => ({ name, nodes: nodesIn(holder[name], [...path, name]) }));
  const tracked = lists.filter(({ name, nodes }) => name === 'userStories' || nodes.some(isTracked));
  const [chosen = lists[0], ...others] = tracked;
  const unread = others.filter(({ name }) => !GROUP_LISTS.includes(name));
  const warnings = unread.map(({ name }) => `Only "${chosen?.name}" is read, and not "${name}".`);
  return { nodes: chosen?.nodes ?? [], holder, warnings: [...warnings, ...strays(holder[chosen?.name ?? ''])] };
}

function listNames(fields: Fields): string[] {
  const names = Object.keys(fields);
  const known = [...TASK_LISTS, ...GROUP_LISTS].flatMap((list) =>
    names.filter((name) => name.toLowerCase().replace('_', '') === list),
  );
  return known.filter((name) => membersOf(fields[name]).length > 0);
}

/** The objects of an array, or of an object that maps ids to tasks. */
function membersOf(list: unknown): [string | number, Fields][] {
  const members = Array.isArray(list) ? [...list.entries()] : Object.entries(asFields(list));
  const objects = members.filter((member): member is [never, Fields] => isFields(member[1]));
  return Array.isArray(list) ? objects : objects.filter(([, fields]) => hasState(fields));
}

function nodesIn(list: unknown, path: JSONPath, parent?: JsonNode): JsonNode[] {
  return membersOf(list).map(([step, fields]) => {
    const node: JsonNode = { fields, path: [...path, step], parent, children: [] };
    const isStory = path.at(-1) === 'userStories' || Object.hasOwn(fields, 'passes');
    const [name] = isStory ? [] : listNames(fields);
    const children = name ? nodesIn(fields[name], [...node.path, name], node) : [];
    // Parts with no state of their own are the steps of a task that has one.
    if (children.some(isTracked) || !hasState(fields)) node.children = children;
    return node;
  });
}

const hasState = (fields: Fields): boolean => Object.keys(fields).some((name) => FLAG.test(name) || STATUS.test(name));
const isTracked = ({ fields, children }: JsonNode): boolean => hasState(fields) || children.some(isTracked);

function strays(list: unknown): string[] {
  const texts = Array.isArray(list) ? list.filter((member) => typeof member === 'string') : [];
  return texts.length > 0 ? [`Left out, as only an object can be marked done: "${texts.join('", "')}".`] : [];
}

export const leavesOf = (node: JsonNode): JsonNode[] =>
  node.children.length > 0 ? node.children.flatMap(leavesOf) : [node];
