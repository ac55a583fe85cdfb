/** Reads a JSON task list: a prd.json in its variants, or Taskmaster's tasks.json. */
import { asText, type Fields, isFields } from '../../../values.ts';
import { andAbove, andBelow } from './collect.ts';
import type { Entry, ListFile, Need, Reading } from './entry.ts';
import { standingOf, withNode } from './json-state.ts';
import { FLAG, type JsonNode, STATUS, treeOf, without } from './json-tree.ts';

const TITLES = ['title', 'name', 'subject', 'summary', 'task', 'story', 'feature', 'description', 'content', 'text'];
const DEPENDENCIES = /^(?:depends(?:_?on)?|dependencies|deps|blocked_?by)$/i;
const BOOKKEEPING = /^(?:id|title|priority|check|parent_?(?:task_?)?id|(?:created|updated|started|completed)_?at)$/i;

export function readJson(list: ListFile, wantedTag?: string): Reading {
  const { nodes, around, tag, warnings } = treeOf(list, wantedTag);
  const leaves = nodes.flatMap(andBelow).filter(({ children }) => children.length === 0);
  const entries = leaves.map((node, place): Entry => {
    const { fields } = node;
    const groups = andAbove(node.parent);
    const id = labelOf(node) ?? `T${place + 1}`;
    const { state, oddities } = standingOf(node);
    if (typeof (fields.check ?? '') !== 'string') oddities.push('Its "check" is not a string, and will not run');
    const context = groups.toReversed().flatMap((group) => [`Part of: ${titleOf(group.fields)}`, introOf(group)]);
    return {
      id,
      label: labelOf(node),
      title: titleOf(fields) || id,
      under: titleOf(node.parent?.fields ?? {}),
      groups: groups.flatMap((group) => labelOf(group) ?? []),
      place,
      details: [...context, node.parent && `This task: ${titleOf(fields)}`, asProse(fields)].filter(Boolean).join('\n'),
      state,
      needs: andAbove(node).flatMap(needsOf),
      check: [node, ...groups].map((each) => asText(each.fields.check).trim()).find(Boolean),
      oddities,
      marked: (ticked) => withNode(list.text, node, ticked, leaves),
    };
  });

  // `1`, `"P1"`. A word such as "high" says how much a task matters, and not when it can be done.
  const priorityOf = ({ place }: Entry): number =>
    Number(/\d+(?:\.\d+)?/.exec(`${leaves[place]?.fields.priority}`) ?? 1e9);
  // The priorities of tasks in different groups cannot be compared.
  if (leaves.every(({ parent }) => !parent)) entries.sort((a, b) => priorityOf(a) - priorityOf(b));
  const { branchName, branch_name, branch, $schema, metadata, version, ...notes } = around;
  const named = asText(branchName ?? branch_name ?? branch).trim();
  return { entries, rules: asProse(notes), warnings, branchName: named || undefined, tag };
}

const titleOf = (fields: Fields): string =>
  TITLES.map((name) => asText(fields[name]).trim().split('\n')[0]).find(Boolean) ?? '';
const introOf = ({ fields, path, children }: JsonNode): string =>
  asProse(without(fields, [children[0]?.path[path.length]]));

/** Lists invent their own fields, so a worker is given all but the bookkeeping. */
function asProse(fields: Fields): string {
  const inline = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const parts = Object.entries(fields).map(([name, value]) => {
    if ([BOOKKEEPING, FLAG, STATUS, DEPENDENCIES].some((pattern) => pattern.test(name))) return '';
    const members = isFields(value) ? Object.entries(value).map(([key, member]) => `${key}: ${inline(member)}`) : value;
    const text = Array.isArray(members) ? members.map((member) => `- ${inline(member)}`).join('\n') : `${value ?? ''}`;
    if (!text || /^(?:description|acceptanceCriteria|notes)$/.test(name)) return text;
    return `${name}:${Array.isArray(members) ? '\n' : ' '}${text}`;
  });
  return parts.filter(Boolean).join('\n');
}

/** Subtasks count from 1 in each task, so subtask 2 of task 5 is 5.2. */
function labelOf({ fields, path, parent }: JsonNode): string | undefined {
  const id = fields.id ?? fields.storyId ?? fields.taskId;
  if (typeof id !== 'string' && typeof id !== 'number') return undefined;
  const above = parent && path.at(-2) === 'subtasks' && /^\d+$/.test(String(id)) ? labelOf(parent) : undefined;
  return above ? `${above}.${id}` : String(id) || undefined;
}

function needsOf(node: JsonNode): Need[] {
  const lists = Object.entries(node.fields).filter(([name]) => DEPENDENCIES.test(name));
  const names = lists.flatMap(([, list]) => (typeof list === 'string' ? list.split(',') : [list ?? []].flat()));
  return names.flatMap((value) => {
    const name = String(isFields(value) ? (value.id ?? JSON.stringify(value)) : value).trim();
    // In a subtask, a plain number is one of its siblings if there is such a one.
    const sibling = node.parent?.children.find((other) => other !== node && String(other.fields.id) === name);
    return /^(?:none|n\/a|)$/i.test(name) ? [] : { name: (sibling && labelOf(sibling)) ?? name };
  });
}
