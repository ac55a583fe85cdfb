/** Whether a Markdown task is done, and the text with that changed. */

import { andAbove } from './collect.ts';
import type { State } from './entry.ts';
import { type Mark, statusMarks, withMarks, withNewMark } from './markdown-marks.ts';
import { andBelow, type Box, type Outline, proseLines } from './markdown-outline.ts';
import type { Found } from './markdown-tasks.ts';
import { unknownStatus } from './status.ts';

export interface Standing {
  state: State;
  /** The marks that speak for the whole task, as its steps do not. The first decides. */
  marks: Mark[];
  oddities: string[];
}

export function standingOf(task: Found, outline: Outline): Standing {
  const { box, section, steps } = task;
  const status = statusOf(task, outline);
  const marks = [...(box ? [box.mark] : []), ...status.marks, ...(section?.marks ?? [])];
  const isStruckOut = section !== undefined && /^[#\s*]*~~/.test(outline.lines[section.line] ?? '');
  const state = marks[0]?.state ?? (isStruckOut ? 'skipped' : stateOfSteps(steps));

  const oddities = [...status.oddities, ...[box ?? [], steps].flat().flatMap(({ mark }) => oddityOf(mark, box?.mark))];
  if (box?.isOptional) oddities.push('Marked optional, and run like any other task');
  if (state === 'done' && steps.some(({ mark }) => mark.state === 'open')) {
    oddities.push('Taken as done, though some of its boxes are open');
  }
  return { state, marks, oddities };
}

function stateOfSteps(steps: Box[]): State {
  const states = new Set(steps.map(({ mark }) => mark.state));
  if (states.size === 0 || states.has('open')) return 'open';
  return states.has('done') ? 'done' : 'skipped';
}

/** A status that we do not know may be something else, such as "Status: 404". It is never overwritten. */
function statusOf({ section }: Found, outline: Outline): Omit<Standing, 'state'> {
  for (const line of section ? proseLines(outline, section.line + 1, section.end) : []) {
    const text = outline.lines[line] ?? '';
    const marks = statusMarks(text, line);
    if (marks?.length) return { marks, oddities: [] };
    if (marks) return { marks, oddities: [unknownStatus(text.replace(/^[^:：]*.[*_\s]*/, '').trim())] };
  }
  return { marks: [], oddities: [] };
}

function oddityOf(mark: Mark, own: Mark | undefined): string[] {
  if (mark.state === 'skipped' && mark !== own) return ['Has a step that is marked as skipped'];
  const isUsual = mark.state !== 'open' || /^\[\s*\]$/.test(mark.text);
  return isUsual ? [] : [`The mark ${mark.text} is taken as not done`];
}

export interface Document {
  text: string;
  /** Every mark in the file, to show its style. */
  allMarks: Mark[];
}

/** Clearing leaves a task that is already open as it is, with the steps that it has finished. */
export function withTask({ text, allMarks }: Document, task: Found, standing: Standing, ticked: boolean): string {
  if (!ticked && standing.state !== 'done') return text;
  const own = [...standing.marks, ...task.steps.map(({ mark }) => mark)];
  if (own.length === 0) return withNewMark(text, task.line, allMarks);
  const above = ticked ? completedAbove(task.box, own) : [];
  return withMarks(text, [...own, ...above], ticked, allMarks);
}

/** Sets one box by itself, though it may be only a step of a task. The last step completes the task. */
export function withBox(
  { text, allMarks }: Document,
  box: Box,
  ticked: boolean,
  owner?: { task: Found; standing: Standing },
): string {
  if (!ticked) return withMarks(text, [box.mark], false, allMarks);
  const isLastStep = owner?.task.steps.every((step) => step === box || step.mark.state !== 'open');
  const ofTask = owner && isLastStep ? owner.standing.marks : [];
  return withMarks(text, [...new Set([box.mark, ...completedAbove(box, [box.mark]), ...ofTask])], true, allMarks);
}

function completedAbove(box: Box | undefined, ticking: Mark[]): Mark[] {
  const done = new Set(ticking);
  const isSettled = ({ mark, children }: Box): boolean =>
    children.length > 0 || mark.state !== 'open' || done.has(mark);
  const completed = andAbove(box?.parent).filter((above) => andBelow(above).every(isSettled));
  return completed.map(({ mark }) => mark);
}
