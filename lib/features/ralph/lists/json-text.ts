/** A JSON task as text for its worker. Lists invent their own fields, so all are given but the bookkeeping. */
import { asText, type Fields, isFields } from '../../../values.ts';
import { FLAG, type JsonNode, STATUS } from './json-tree.ts';

export const DEPENDENCIES = /^(?:depends(?:_?on)?|dependencies|deps|blocked_?by)$/i;
const BOOKKEEPING = /^(?:id|title|priority|check|parent_?(?:task_?)?id|(?:created|updated|started|completed)_?at)$/i;
const UNLABELLED = /^(?:description|acceptanceCriteria|notes)$/;

export function titleOf(fields: Fields): string {
  const names = ['title', 'name', 'subject', 'summary', 'task', 'story', 'feature', 'description', 'content', 'text'];
  const text = names.map((name) => asText(fields[name]).trim()).find(Boolean) ?? '';
  return text.split('\n', 1)[0] ?? '';
}

export function taskDetails({ fields, path, children }: JsonNode): string {
  const childList = children[0]?.path[path.length];
  const isShown = (name: string): boolean =>
    name !== childList && ![BOOKKEEPING, FLAG, STATUS, DEPENDENCIES].some((pattern) => pattern.test(name));
  const parts = Object.entries(fields).flatMap(([name, value]) => {
    const lines = isShown(name) ? linesOf(value) : [];
    if (lines.length === 0 || UNLABELLED.test(name)) return lines;
    return typeof value === 'object' ? [`${name}:`, ...lines] : [`${name}: ${lines.join('\n')}`];
  });
  return parts.join('\n');
}

function linesOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.map((member) => `- ${inline(member)}`);
  if (isFields(value)) return Object.entries(value).map(([name, member]) => `- ${name}: ${inline(member)}`);
  return value === null || value === '' ? [] : [String(value)];
}

const inline = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
