/** The ids and numbers that tasks carry in front of their titles. */

export interface Labelled {
  label?: string;
  /** The "task" of `Task 3`, in lower case. */
  noun?: string;
  title: string;
}

/** `API-1`, `T001` or `1.2`, with or without a colon; and `A1` or `3`, which need one. */
const ID =
  /^\[?([A-Z][A-Z0-9]*(?:[-_][A-Z]*\d+)+(?:\.\d+)*[a-z]?|(?:T|US)\d+(?:\.\d+)*[a-z]?|\d+(?:\.\d+)+[a-w]?)\]?(?:[:：.)]\s*|\s+(?:[-–—]\s+)?|$)/;
const SHORT_ID = /^([A-Za-z]+\d+|\d+)[:.)]\s+/;
/** `Task 3:`, `User Story 2 -`, `Phase 1`. */
const NUMBERED =
  /^(user story|story|sub-?task|task|ticket|issue|bug|feature|step|phase|milestone|sprint|epic|stage|任务|任務|タスク|задача|tarea|tarefa|tâche|aufgabe)[ #-]{0,2}([A-Z]{0,6}-?\d+(?:[.-]\d+)*[a-z]?)(?![a-z\d])[\s:：.)–—-]*/iu;
/** In "3.1 US-001: Export" and "Story: US-001", the id comes second. */
const PREFIX = /^\d[\d.]*\s+(?=US-?\d|(?:user story|story|task) ?\d)|^(?:user story|story|task):\s*(?=[A-Z]+-?\d)/i;

export function labelled(line: string): Labelled {
  const text = line.replace(PREFIX, '');
  const id = ID.exec(text) ?? SHORT_ID.exec(text);
  if (id) return { label: id[1], title: text.slice(id[0].length) || text };
  const [whole = '', noun, label] = NUMBERED.exec(text) ?? [];
  return { label, noun: noun?.toLowerCase(), title: text.slice(whole.length) || text };
}

export const isId = (word = ''): boolean => ID.test(word);
export const isGroupNoun = (noun = ''): boolean => /^(phase|milestone|sprint|epic|stage)$/i.test(noun);
