/** Reads a JSON task list: a prd.json in its variants, or Taskmaster's tasks.json. */
import { resolve } from 'node:path';
import { asText, type Fields, isFields } from '../../../values.ts';
import { andAbove } from './collect.ts';
import type { Entry, Need, Reading, Target } from './entry.ts';
import { standingOf, withNode } from './json-state.ts';
import { DEPENDENCIES, taskDetails, titleOf } from './json-text.ts';
import { type JsonNode, leavesOf, treeOf } from './json-tree.ts';

export function readJson(root: string, file: string, text: string, wantedTag?: string): Reading {
  const { nodes, holder, tag, warnings } = treeOf(resolve(root, file), file, text, wantedTag);
  const leaves = nodes.flatMap(leavesOf);
  const inFileOrder = leaves.map((node, place): Entry => {
    const family = andAbove(node);
    const groups = family.slice(1);
    const label = labelOf(node);
    const id = label ?? `T${place + 1}`;
    const { state, oddities } = standingOf(node);
    const context = groups.toReversed().flatMap((group) => [`Part of: ${titleOf(group.fields)}`, taskDetails(group)]);
    const own = groups.length > 0 ? [`This task: ${titleOf(node.fields)}`, taskDetails(node)] : [taskDetails(node)];
    if (node.fields.check != null && typeof node.fields.check !== 'string') {
      oddities.push('Its "check" is not a string, and will not run');
    }
    return {
      id,
      label,
      title: titleOf(node.fields) || id,
      under: titleOf(node.parent?.fields ?? {}),
      groups: groups.flatMap((group) => labelOf(group) ?? []),
      place,
      details: [...context, ...own].filter(Boolean).join('\n'),
      state,
      needs: family.flatMap(needsOf),
      check: family.map(({ fields }) => asText(fields.check).trim()).find(Boolean),
      oddities,
      marked: (ticked) => withNode(text, node, ticked, leaves),
    };
  });

  const byPlainKey = (key: string): Target | undefined => {
    const entry = inFileOrder.find(({ id }) => id === key);
    return entry && { entry, marked: entry.marked };
  };
  // The priorities of tasks in different groups cannot be compared.
  const isFlat = leaves.every(({ parent }) => !parent);
  const priorities = leaves.map(({ fields }) => (isFlat ? priorityOf(fields) : 0));
  const entries = inFileOrder.toSorted((a, b) => (priorities[a.place] ?? 0) - (priorities[b.place] ?? 0));
  const branchName = asText(holder.branchName ?? holder.branch_name ?? holder.branch).trim() || undefined;
  const notes = Object.entries(holder).filter(
    ([name]) => !/^(?:branch|\$schema|meta|version)/.test(name) && !nodes[0]?.path.includes(name),
  );
  const rules = tag ? '' : taskDetails({ fields: Object.fromEntries(notes), path: [], children: [] });
  return { entries, rules, warnings, branchName, tag, byPlainKey };
}

/** Subtasks count from 1 in each task, so subtask 2 of task 5 is 5.2. */
function labelOf({ fields, path, parent }: JsonNode): string | undefined {
  const step = path.at(-1);
  const id = fields.id ?? fields.storyId ?? fields.taskId ?? (typeof step === 'string' ? step : undefined);
  if (typeof id !== 'string' && typeof id !== 'number') return undefined;
  const above = parent && path.at(-2) === 'subtasks' && /^\d+$/.test(String(id)) ? labelOf(parent) : undefined;
  return above ? `${above}.${id}` : String(id) || undefined;
}

/** `1`, `"P1"`. A word such as "high" says how much a task matters, and not when it can be done. */
function priorityOf({ priority }: Fields): number {
  return Number(/\d+(?:\.\d+)?/.exec(String(priority))?.[0] ?? 1e9);
}

function needsOf(node: JsonNode): Need[] {
  const lists = Object.entries(node.fields).filter(([name]) => DEPENDENCIES.test(name));
  const names = lists.flatMap(([, list]) => (typeof list === 'string' ? list.split(',') : [list ?? []].flat()));
  return names.flatMap((value): Need[] => {
    const name = String(isFields(value) ? (value.id ?? JSON.stringify(value)) : value).trim();
    if (/^(?:none|n\/a|)$/i.test(name)) return [];
    // In a subtask, a plain number is one of its siblings if there is such a one.
    const sibling = node.parent?.children.find((other) => other !== node && String(other.fields.id) === name);
    return [{ kind: 'name', name: (sibling && labelOf(sibling)) ?? name }];
  });
}
