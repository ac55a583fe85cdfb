/** Sorts the sections and boxes of a Markdown list into tasks, their steps, and boxes that are no work. */
import { andAbove, collect } from './collect.ts';
import { idIn, isId, numberIn } from './labels.ts';
import { headingLabel, isAside, isCriteriaLabel, taskSections } from './markdown-headings.ts';
import { andBelow, type Box, type Outline, type Section } from './markdown-outline.ts';

/** A task is a box, a heading, or both: a box in an overview, with a heading further on for its details. */
export interface Found {
  box?: Box;
  section?: Section;
  steps: Box[];
  line: number;
}

export function findTasks(outline: Outline): { tasks: Found[]; asides: Box[] } {
  const sections = taskSections(outline);
  const headed = [...sections].map((section): Found => ({ section, steps: section.boxes, line: section.line }));
  const byLabel = collect(headed, ({ section }) => [section && headingLabel(section)?.label]);
  const loose = outline.boxes.filter((box) => !box.parent && !andAbove(box.section).some((each) => sections.has(each)));

  const boxed: Found[] = [];
  const asides: Box[] = [];
  for (const task of loose.flatMap((box) => tasksFrom(box, outline))) {
    const { box } = task;
    const label = boxLabel(box);
    const [detailed, another] = (label && byLabel.get(label)) || [];
    if (detailed && !another && !detailed.box && isOverviewOf(box, detailed.section as Section)) detailed.box = box;
    else if (isAside(box, sections.size > 0)) asides.push(box);
    else boxed.push(task);
  }
  return { tasks: [...headed, ...boxed].sort((a, b) => a.line - b.line), asides };
}

/** Its id, or the number in "Task 3". */
export function boxLabel({ text }: Box): string | undefined {
  return (idIn(text) ?? numberIn(text))?.label;
}

/** The boxes with none below them, except that a story keeps its criteria. */
function tasksFrom(box: Box, outline: Outline): (Found & { box: Box })[] {
  if (box.children.length > 0 && !isStory(box, outline))
    return box.children.flatMap((each) => tasksFrom(each, outline));
  return [{ box, steps: andBelow(box).slice(1), line: box.item.line }];
}

function isStory({ text, item, children }: Box, { lines }: Outline): boolean {
  if (lines.slice(item.line + 1, children[0]?.item.line).some(isCriteriaLabel)) return true;
  const namesStory = /^\[?US-?\d/.test(text) || /story$/.test(numberIn(text)?.noun ?? '');
  return namesStory && !children.some((child) => isId(boxLabel(child) ?? ''));
}

/** A bare number can be chance, so then the titles have to agree as well. */
function isOverviewOf(box: Box, section: Section): boolean {
  const id = idIn(box.text);
  if (id) return /^[A-Z]/.test(id.label) || id.title === headingLabel(section)?.title;
  return numberIn(box.text)?.noun === numberIn(section.text)?.noun;
}
