/** Decides which headings and boxes are tasks. The others group tasks, are their steps, or are no work. */
import { andAbove, andBelow, collect } from './collect.ts';
import { isGroupNoun, isId } from './labels.ts';
import { STATUS_LINE } from './markdown-marks.ts';
import type { Node } from './markdown-tree.ts';

const CRITERIA =
  /^\P{L}{0,12}(?:acceptance(?: criteria)?|success criteria|done when|definition of done|验收标准)(?:$|[^\p{L} ]| \()/iu;
const GROUP = /^(?:\d+\W+)?(?:phase|milestone|sprint|epic|stage|week|day|chunk|part|wave|priority|release|p\d\b)/i;
/** Ids of documents, groups, decisions, risks and tests. */
const OTHER_ID = /^(?:PRD|TASKS|EPIC|PHASE|SPRINT|MILESTONE|M|ADR|RFC|RISK|NFR|AC|AT|TC|SC|UTF|SHA|ISO)[-_]?\d/i;
const NEVER_WORK = /^(?:\d+\W+)?(?:out of scope|non-goals|(?:status |task )?legend|open questions)\b/i;
const CLOSING =
  /^(?!.*(?:task|implementation)).*(?:checklist|verification|validation|self-review|criteria|definition of done|quality gates|success metrics|prerequisites|验收|自检)/i;

const isHeading = ({ kind }: Node): boolean => kind === 'heading';
export const boxesIn = (node: Node): Node[] => node.children.flatMap(andBelow).filter(({ kind }) => kind === 'box');
export const headingsAbove = (node: Node): Node[] => andAbove(node.parent).filter(isHeading);

/** The `asides` look like tasks, but are not run. */
export function findTasks(nodes: Node[]): { tasks: Node[]; asides: Node[] } {
  const headed = new Set(taskHeadings(nodes));
  const boxesOutside = (node: Node): Node[] => {
    if (headed.has(node)) return [];
    if (node.kind === 'box' && isStory(node)) return [node];
    // If all the boxes below one are optional, the work itself is in that one.
    const isWork = node.kind === 'box' && boxesIn(node).every(({ isOptional }) => isOptional && !node.isOptional);
    return [...(isWork ? [node] : []), ...node.children.flatMap(boxesOutside)];
  };
  const boxes = nodes.filter(({ parent }) => !parent).flatMap(boxesOutside);

  const detailed = nodes.filter((node) => isHeading(node) && (headed.has(node) || boxesIn(node).length > 0));
  const byLabel = collect(detailed, ({ label }) => (label ? [label] : []));
  const tasks = [...headed];
  // Beside "1.1 Export" with criteria, "2.1 Import" with none may be work too.
  const shapeOf = ({ level, label }: Node): string => `${level} ${label?.replace(/\d+/g, '0')}`;
  const shapes = new Set(tasks.filter(({ label }) => isId(label)).map(shapeOf));
  const taken = new Set(tasks.flatMap((task) => [...andAbove(task), ...andBelow(task)]));
  const asides = nodes.filter((node) => shapes.has(shapeOf(node)) && !taken.has(node) && boxesIn(node).length === 0);
  for (const box of boxes) {
    const [heading, another] = byLabel.get(box.label ?? '')?.filter((each) => isSummaryOf(box, each)) ?? [];
    if (heading && !another && !heading.summary) heading.summary = box;
    else (isAside(box, headed.size > 0) ? asides : tasks).push(box);
  }
  return { tasks: tasks.sort((a, b) => a.line - b.line), asides };
}

function taskHeadings(nodes: Node[]): Node[] {
  const tasks = nodes.filter(({ parent }) => !parent).flatMap(taskHeadingsIn);
  const boxes = nodes.filter(({ kind }) => kind === 'box');
  if (tasks.length + boxes.length === 0)
    return nodes.filter(({ noun, parent }) => noun === 'step' && parent?.noun !== 'step');
  // Stories with no boxes only describe the work, if the file has a checklist for it elsewhere.
  const onlyDescribe = boxes.some((box) => !isAside(box, true)) && tasks.every((task) => boxesIn(task).length === 0);
  return onlyDescribe ? tasks.filter(({ text }) => /^task\b/i.test(text)) : tasks;
}

/** Inside a heading that says "Task", one that merely looks like a task is a part of it. */
function taskHeadingsIn(node: Node): Node[] {
  if (!isHeading(node) || NEVER_WORK.test(node.text)) return [];
  const inner = node.children.flatMap(taskHeadingsIn);
  const isGroup = namesTask(node) ? inner.some(namesTask) : inner.length > 0;
  return !isGroup && looksLikeTask(node) ? [node] : inner;
}

function looksLikeTask(node: Node): boolean {
  const { text, label = '', marks, prose, level } = node;
  if ((GROUP.test(text) && !isId(label)) || OTHER_ID.test(label) || CRITERIA.test(text) || holdsTasks(node))
    return false;
  const hasId = isId(label) && /^[A-Z]/.test(label);
  if (boxesIn(node).length === 0) {
    const isTracked = prose.some((line) => STATUS_LINE.test(line) || CRITERIA.test(line));
    return namesTask(node) || marks.some(({ kind }) => kind === 'box') || (hasId && isTracked);
  }
  // "# APP-12: New login" above a checklist is the name of the list.
  const isNamed = namesTask(node) || (hasId && level > 1);
  return isNamed || (hasOnlyCriteria(node) && (hasId || level > 1));
}

/** `Task 3`, `User Story 2`, `US-001`, `Story: Export`. */
function namesTask({ noun, label = '', text }: Node): boolean {
  if (noun) return !isGroupNoun(noun) && noun !== 'step' && noun !== 'feature';
  return /^(?:US|STORY|TASK|T)[-_]?[A-Z]*\d/i.test(label) || /^[\d. ]*(?:user story|story|task): \S/i.test(text);
}

/** Boxes with ids of their own are tasks, as under spec-kit's user stories. Under "Task 1", `1.1` numbers a step. */
function holdsTasks(node: Node): boolean {
  const isTask = ({ label = '', noun }: Node): boolean =>
    noun ? noun === 'task' : isId(label) && (/^\d/.test(label) ? !namesTask(node) : !OTHER_ID.test(label));
  const top = boxesIn(node).filter(({ parent }) => parent === node || parent?.kind !== 'box');
  return top.filter(isTask).length * 2 > top.length;
}

/** Whether its boxes all follow an "Acceptance criteria" label or subheading. */
function hasOnlyCriteria(node: Node): boolean {
  const [heading, another] = new Set(boxesIn(node).map((box) => headingsAbove(box)[0]));
  const isStory = heading?.parent === node && (node.label !== undefined || node.level > 2);
  return !another && (heading === node ? hasCriteriaLabel(node) : isStory && CRITERIA.test(heading.text));
}

const hasCriteriaLabel = (node: Node): boolean =>
  node.prose.slice(1, (boxesIn(node)[0]?.line ?? node.end) - node.line).some((line) => CRITERIA.test(line.trim()));

/** The boxes below a story are its criteria, unless they have ids. */
function isStory(box: Node): boolean {
  const namesStory = /^US-?\d|story$/.test(box.noun ?? box.label ?? '');
  return hasCriteriaLabel(box) || (namesStory && !boxesIn(box).some(({ label }) => isId(label)));
}

/** A bare number can be chance, so then the titles have to agree as well. */
function isSummaryOf(box: Node, heading: Node): boolean {
  // Under "Phase 1", a box that starts with "Phase 2" is work of its own.
  const isInside = headingsAbove(box).some((above) => above === heading || (box.noun && above.noun === box.noun));
  if (isInside || boxesIn(box).length > 0) return false;
  return box.noun ? box.noun === heading.noun : /^[A-Z]/.test(box.label ?? '') || box.title === heading.title;
}

/** Beside headed tasks, a closing checklist is no work either. */
function isAside(box: Node, hasTaskHeadings: boolean): boolean {
  const isClosing = ({ text, level }: Node): boolean => level > 1 && CLOSING.test(text) && !GROUP.test(text);
  return headingsAbove(box).some((above) => NEVER_WORK.test(above.text) || (hasTaskHeadings && isClosing(above)));
}
