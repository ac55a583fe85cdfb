/** The ids and numbers that tasks carry in front of their titles. */
import { plainText } from '../../markdown/index.ts';

export interface Labelled {
  label: string;
  title: string;
}

/** `API-1`, `T001` or `1.2`, with or without a colon; and `A1` or `3`, which need one. */
const ID =
  /^\[?([A-Z][A-Z0-9]*(?:[-_][A-Z]*\d+)+(?:\.\d+)*[a-z]?|T\d+(?:\.\d+)*[a-z]?|\d+(?:\.\d+)+[a-w]?)\]?(?:[:：.)]\s*|\s+(?:[-–—]\s+)?)/;
const SHORT_ID = /^([A-Za-z]+\d+|\d+)[:.)]\s+/;
/** `Task 3:`, `User Story 2 -`, `Phase 1`. */
const NUMBERED =
  /^(user story|story|sub-?task|task|ticket|issue|bug|feature|step|phase|milestone|sprint|epic|stage|任务|任務|タスク|задача|tarea|tarefa|tâche|aufgabe)[ #-]{0,2}([A-Z]{0,6}-?\d+(?:[.-]\d+)*[a-z]?)(?![a-z\d])[\s:：.)–—-]*/iu;

export function idIn(text: string): Labelled | undefined {
  const [whole, label] = ID.exec(text) ?? SHORT_ID.exec(text) ?? [];
  return whole && label ? { label, title: text.slice(whole.length) } : undefined;
}

/** `noun` is in lower case. */
export function numberIn(text: string): (Labelled & { noun: string }) | undefined {
  const [whole, noun, label] = NUMBERED.exec(text) ?? [];
  return whole && noun && label ? { noun: noun.toLowerCase(), label, title: text.slice(whole.length) } : undefined;
}

export const isId = (word: string): boolean => ID.test(`${word} `);
export const isGroupNoun = (noun: string): boolean => /^(phase|milestone|sprint|epic|stage)$/i.test(noun);

export function withoutNumber(title: string): string {
  return numberIn(title)?.title || title;
}

/** Finding links takes quadratic time, so a huge line keeps them. */
export function plainLine(line: string): string {
  return line.length > 2000 ? line.replace(/\*\*|`|~~/g, '').trim() : plainText(line);
}
