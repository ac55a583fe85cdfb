/** Finds where a JSON file keeps its tasks: at the top, under a name, inside phases, or under one of Taskmaster's tags. */
import { dirname, resolve } from 'node:path';
import type { JSONPath } from 'jsonc-parser';
import { parseJsonc } from '../../../files/jsonc.ts';
import { readText } from '../../../files/text-file.ts';
import { isCopyOf } from '../../../redact.ts';
import { asFields, asList, asText, type Fields, isFields, parseFields } from '../../../values.ts';
import { andBelow } from './collect.ts';
import type { ListFile } from './entry.ts';

/** A task, or a group of them. */
export interface JsonNode {
  fields: Fields;
  path: JSONPath;
  parent?: JsonNode;
  children: JsonNode[];
}

interface JsonTree {
  nodes: JsonNode[];
  /** The fields around the list. */
  around: Fields;
  tag?: string;
  warnings: string[];
}

/** The names of lists, in order of preference. */
const TASK_LISTS = 'userstories stories subtasks tasks features items todos issues requirements'.split(' ');
const GROUP_LISTS = ['epics', 'phases', 'milestones', 'sprints'];
export const FLAG = /^(?:passes|passed|passing|done|completed?|implemented|is_?(?:done|completed?))$/i;
export const STATUS = /^(?:status|state)$/i;

export function treeOf({ root, file, text }: ListFile, wantedTag?: string): JsonTree {
  // `parseJsonc` takes only objects. Wrapping an array keeps the line numbers of its errors.
  const isArray = text.replace(/^(?:\s|\/\/.*|\/\*[^*]*\*\/){0,1000}/, '').startsWith('[');
  const top = parseJsonc(isArray ? `{"tasks":${text}\n}` : text, file);
  if (isArray) return { nodes: nodesIn(top.tasks, []), around: {}, warnings: strays(top.tasks) };
  const tags = Object.keys(top).filter((name) => listNames(asFields(top[name])).length > 0);
  if (listNames(top).length > 0 || tags.length === 0) return treeIn(top, []);

  // Taskmaster keeps the tag in use in a file beside its `tasks` folder.
  const current = asText(parseFields(readText(resolve(root, dirname(file), '../state.json')) ?? '')?.currentTag);
  const usual = tags.length === 1 ? tags[0] : [current, 'master'].find((name) => tags.includes(name));
  const tag = wantedTag ? (tags.find((name) => isCopyOf(wantedTag, name)) ?? wantedTag) : usual;
  const advice = 'Choose one with `task-master use-tag NAME`, or give each its own file.';
  if (!tag) throw new Error(`${file} holds several lists (${tags.join(', ')}). ${advice}`);
  const tree = treeIn(asFields(top[tag]), [tag]);
  const others = tags.filter((name) => name !== tag);
  if (others.length > 0) tree.warnings.push(`Only the tag "${tag}" is read, and not: ${others.join(', ')}.`);
  return { ...tree, around: { ...without(top, tags), ...tree.around }, tag };
}

function treeIn(holder: Fields, path: JSONPath): JsonTree {
  const lists = listNames(holder).map((name) => ({ name, nodes: nodesIn(holder[name], [...path, name]) }));
  const tracked = lists.filter(({ name, nodes }) => name === 'userStories' || nodes.some(isTracked));
  const [{ name = '', nodes = [] } = lists[0] ?? {}, ...others] = tracked;
  const unread = others.map((other) => other.name).filter((other) => !GROUP_LISTS.includes(other));
  const warnings = [...unread.map((other) => `Only "${name}" is read, and not "${other}".`), ...strays(holder[name])];
  return { nodes, around: without(holder, listNames(holder)), warnings };
}

function listNames(fields: Fields): string[] {
  const spellings = (list: string): string[] =>
    Object.keys(fields).filter((name) => name.toLowerCase().replace('_', '') === list);
  return [...TASK_LISTS, ...GROUP_LISTS].flatMap(spellings).filter((name) => asList(fields[name]).some(isFields));
}

function nodesIn(list: unknown, path: JSONPath, parent?: JsonNode): JsonNode[] {
  return asList(list).flatMap((fields, step) => {
    if (!isFields(fields)) return [];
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
const isTracked = (node: JsonNode): boolean => andBelow(node).some(({ fields }) => hasState(fields));
export const without = (fields: Fields, names: unknown[]): Fields =>
  Object.fromEntries(Object.entries(fields).filter(([name]) => !names.includes(name)));

function strays(list: unknown): string[] {
  const texts = asList(list).filter((member) => typeof member === 'string');
  return texts.length > 0 ? [`Left out, as only an object can be marked done: "${texts.join('", "')}".`] : [];
}
