/** Whether a JSON task is done, and the text with that changed in the file's own vocabulary. */
import { putJson } from '../../../files/json-edit.ts';
import { asText, type Fields } from '../../../values.ts';
import { andAbove } from './collect.ts';
import type { State } from './entry.ts';
import { FLAG, type JsonNode, STATUS } from './json-tree.ts';
import { statusIn, statusWord, unknownStatus } from './status.ts';

/** The names of the fields that hold its state. `"completed": "2026-01-05"` is a date, and no flag. */
function stateFields(fields: Fields): { flag?: string; statusName?: string; status: string; isSet: boolean } {
  const names = Object.keys(fields);
  const isFlag = (name: string): boolean => FLAG.test(name) && /^(true|false|0|1)$/.test(String(fields[name]));
  const flag = names.includes('passes') ? 'passes' : names.find(isFlag);
  const statusName = names.find((name) => STATUS.test(name) && typeof (fields[name] ?? '') === 'string');
  const status = asText(fields[statusName ?? '']).replace(/^[^\p{L}\d]+/u, '');
  const value = String(fields[flag ?? '']);
  return { flag, statusName, status, isSet: value === '1' || statusIn(value)?.state === 'done' };
}

/** Where a task has both, a flag such as `passes` decides whether it is done. */
function ownState({ fields }: JsonNode): State {
  const { flag, status, isSet } = stateFields(fields);
  if (isSet) return 'done';
  const stated = (statusIn(status) ?? statusIn(asText(fields[flag ?? ''])))?.state;
  if (stated === 'skipped' || [fields.skip, fields.skipped, fields.cancelled].includes(true)) return 'skipped';
  return flag ? 'open' : (stated ?? 'open');
}

export function standingOf(node: JsonNode): { state: State; oddities: string[] } {
  const [own = 'open', ...above] = andAbove(node).map(ownState);
  const { flag, status } = stateFields(node.fields);
  const oddities = status && !statusIn(status) ? [unknownStatus(status)] : [];
  if (own !== 'open') return { state: own, oddities };
  if (statusIn(status)?.state === 'done') oddities.push(`Taken as open, since "${flag}" is not true`);
  if (/^blocked/i.test(status)) oddities.push('Marked as blocked, and run like any other task');
  // Taskmaster closes a task with all its subtasks. A phase's status is too often stale to be trusted so.
  if (node.path.at(-2) === 'subtasks' && above.includes('done'))
    return { state: 'done', oddities: ['Taken as done, because the task above is done'] };
  return { state: above.includes('skipped') ? 'skipped' : 'open', oddities };
}

/** `all` is every task of the list. A task with no state gets the field that the others have, else `passes`. */
export function withNode(text: string, node: JsonNode, ticked: boolean, all: JsonNode[]): string {
  const unfinished = new Set(
    all.filter((other) => other !== node && standingOf(other).state === 'open').flatMap(andAbove),
  );
  const words = all.flatMap(andAbove).map(({ fields }) => stateFields(fields).status);
  const model = [node, ...all].map(({ fields }) => stateFields(fields)).find((each) => each.flag ?? each.statusName);
  const blank = model?.statusName && !model.flag ? { [model.statusName]: '' } : { [model?.flag ?? 'passes']: false };

  let result = text;
  for (const each of andAbove(node).filter((above) => !ticked || !unfinished.has(above))) {
    const fields: Fields = each === node ? { ...blank, ...each.fields } : each.fields;
    const { flag, statusName, status, isSet } = stateFields(fields);
    if (flag && isSet !== ticked) result = putJson(result, [...each.path, flag], flagValue(fields[flag], ticked));
    const state = statusIn(status)?.state;
    // Beside a flag, a status that we do not know may be about something else.
    if (statusName && (state || !flag) && (state === 'done') !== ticked)
      result = putJson(result, [...each.path, statusName], statusWord(ticked, status, words));
  }
  return result;
}

function flagValue(current: unknown, ticked: boolean): unknown {
  if (typeof current === 'number') return Number(ticked);
  return current === 'true' || current === 'false' ? String(ticked) : ticked;
}
