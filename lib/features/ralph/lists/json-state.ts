/** Whether a JSON task is done, and the text with that changed in the file's own vocabulary. */
import { putJson } from '../../../files/json-edit.ts';
import { asText, type Fields } from '../../../values.ts';
import { andAbove } from './collect.ts';
import type { State } from './entry.ts';
import { FLAG, type JsonNode, leavesOf, STATUS } from './json-tree.ts';
import { statusIn, statusWord, unknownStatus } from './status.ts';

export function standingOf(node: JsonNode): { state: State; oddities: string[] } {
  const own = ownState(node.fields);
  const status = statusOf(node.fields);
  const oddities = status && !statusIn(status) ? [unknownStatus(status)] : [];
  if (own !== 'open') return { state: own, oddities };
  if (statusIn(status)?.state === 'done') oddities.push(`Taken as open, since "${flagName(node.fields)}" is not true`);
  if (/^blocked/i.test(status)) oddities.push('Marked as blocked, and run like any other task');

  // Taskmaster closes or defers a task with all its subtasks. A phase's status is too often stale to be trusted so.
  const above = node.path.at(-2) === 'subtasks' ? andAbove(node.parent).map(({ fields }) => ownState(fields)) : [];
  if (above.includes('done')) return { state: 'done', oddities: ['Taken as done, because the task above is done'] };
  const isCalledOff = andAbove(node.parent).some(({ fields }) => ownState(fields) === 'skipped');
  return { state: isCalledOff ? 'skipped' : 'open', oddities };
}

/** Where a task has both, a flag such as `passes` decides whether it is done. */
function ownState(fields: Fields): State {
  const flag = flagName(fields);
  if (flag && isSet(fields[flag])) return 'done';
  const stated = statusIn(statusOf(fields))?.state ?? statusIn(asText(fields[flag ?? '']))?.state;
  if (stated === 'skipped' || [fields.skip, fields.skipped, fields.cancelled].includes(true)) return 'skipped';
  return flag ? 'open' : (stated ?? 'open');
}

/** `all` is every task of the list, to show its vocabulary. */
export function withNode(text: string, node: JsonNode, ticked: boolean, all: JsonNode[]): string {
  const isSettled = (leaf: JsonNode): boolean => leaf === node || standingOf(leaf).state !== 'open';
  const groups = andAbove(node.parent).filter((group) => !ticked || leavesOf(group).every(isSettled));
  const words = [...new Set(all.flatMap(andAbove).map(({ fields }) => statusOf(fields)))];
  const own = flagName(node.fields) || statusName(node.fields) ? node.fields : blankState(all);

  let result = text;
  for (const each of [node, ...groups]) {
    for (const [name, value] of changesTo(each === node ? own : each.fields, ticked, words)) {
      result = putJson(result, [...each.path, name], value);
    }
  }
  return result;
}

function changesTo(fields: Fields, ticked: boolean, words: string[]): [string, unknown][] {
  const changes: [string, unknown][] = [];
  const flag = flagName(fields);
  if (flag && isSet(fields[flag]) !== ticked) changes.push([flag, flagValue(fields[flag], ticked)]);

  const name = statusName(fields);
  const status = statusOf(fields);
  const state = statusIn(status)?.state;
  // Beside a flag, a status that we do not know may be about something else.
  const isOurs = state !== undefined || !flag;
  if (name && isOurs && (state === 'done') !== ticked) changes.push([name, statusWord(ticked, status, words)]);
  return changes;
}

function flagValue(current: unknown, ticked: boolean): unknown {
  if (typeof current === 'number') return Number(ticked);
  return typeof current === 'string' && /^(true|false)$/.test(current) ? String(ticked) : ticked;
}

/** The field to give a task that has none: the one that the others have. */
function blankState(all: JsonNode[]): Fields {
  for (const { fields } of all) {
    const flag = flagName(fields);
    if (flag) return { [flag]: false };
    const status = statusName(fields);
    if (status) return { [status]: '' };
  }
  return { passes: false };
}

const isSet = (value: unknown): boolean => value === 1 || statusIn(String(value))?.state === 'done';
const statusOf = (fields: Fields): string => asText(fields[statusName(fields) ?? '']).replace(/^[^\p{L}\d]+/u, '');

function statusName(fields: Fields): string | undefined {
  return Object.keys(fields).find(
    (name) => STATUS.test(name) && (typeof fields[name] === 'string' || fields[name] === null),
  );
}

/** `"completed": "2026-01-05"` is a date, and no flag. */
function flagName(fields: Fields): string | undefined {
  if (Object.hasOwn(fields, 'passes')) return 'passes';
  return Object.keys(fields).find((name) => FLAG.test(name) && /^(true|false|0|1)$/.test(String(fields[name])));
}
