/** Decides which headings are tasks, and which only group tasks or say something else. */
import { andAbove } from './collect.ts';
import { idIn, isGroupNoun, isId, type Labelled, numberIn, plainLine } from './labels.ts';
import { statusMarks } from './markdown-marks.ts';
import { type Box, type Outline, proseLines, type Section } from './markdown-outline.ts';

const CRITERIA =
  /^[^\p{L}]{0,9}(?:acceptance(?: criteria)?|success criteria|done when|definition of done|验收标准)(?:$|[^\p{L} ]| \()/iu;
const GROUP = /^(?:\d+\W+)?(?:phase|milestone|sprint|epic|stage|week|day|chunk|part|wave|priority|release|p\d\b)/i;
/** Ids of documents, groups, decisions, risks and tests. */
const OTHER_ID = /^(?:PRD|TASKS|EPIC|PHASE|SPRINT|MILESTONE|M|ADR|RFC|RISK|NFR|AC|AT|TC|SC|UTF|SHA|ISO)[-_]?\d/i;
const TASK_ID = /^(?:US|STORY|TASK|T)[-_]?[A-Z]*\d/i;
const NEVER_WORK = /^(?:\d+\W+)?(?:out of scope|non-goals|(?:status |task )?legend|open questions)\b/i;
const REVIEW =
  /checklist|verification|validation|self-review|criteria|definition of done|quality gates|success metrics|prerequisites|验收|自检/i;

export function taskSections(outline: Outline): Set<Section> {
  const { sections, boxes } = outline;
  const candidates = sections.filter((section) => looksLikeTask(section, outline));
  const clear = candidates.filter(namesTask);
  const aboveClear = new Set(clear.flatMap(({ parent }) => andAbove(parent)));
  const innermost = new Set(clear.filter((section) => !aboveClear.has(section)));
  // Inside a heading that says "Task", one that merely looks like a task is a part of it.
  const outside = candidates.filter(({ parent }) => !andAbove(parent).some((above) => innermost.has(above)));
  const groups = new Set(outside.flatMap(({ parent }) => andAbove(parent)));
  const tasks = outside.filter((section) => !groups.has(section));

  if (tasks.length === 0 && boxes.length === 0) return new Set(sections.filter(isStep));
  // Stories with no boxes only describe the work, if the file has a checklist for it elsewhere.
  const hasChecklist = boxes.some((box) => !isAside(box, true));
  const onlyDescribe = hasChecklist && tasks.every((section) => section.boxes.length === 0);
  return new Set(onlyDescribe ? tasks.filter(({ text }) => /^task\b/i.test(text)) : tasks);
}

/** Whether a box that belongs to no task is something other than work. Beside headed tasks, a closing checklist is. */
export function isAside({ section }: Box, hasTaskHeadings: boolean): boolean {
  if (andAbove(section).some(({ text }) => NEVER_WORK.test(text))) return true;
  const belowTitle = andAbove(section).filter(({ level }) => level > 1);
  const isReview = ({ text }: Section): boolean =>
    REVIEW.test(text) && !GROUP.test(text) && !/task|implementation/i.test(text);
  return hasTaskHeadings && belowTitle.some(isReview);
}

export function headingLabel({ text }: Section): Labelled | undefined {
  // In "3.1 US-001: Export", the first number belongs to the document's outline.
  const unnumbered = text.replace(/^\d[\d.]*\s+(?=US-?\d|story|user story|task)/i, '');
  const named = unnumbered.replace(/^(?:user story|story|task):\s*(?=[A-Z]+-?\d)/i, '');
  const id = idIn(`${named} `) ?? idIn(named.replace(/^(US\d+)\s+(?:[-–—]\s+)?/, '$1: '));
  const labelled = id ?? numberIn(named);
  return labelled && { label: labelled.label, title: labelled.title.trim() };
}

export const isCriteriaLabel = (line: string): boolean => CRITERIA.test(plainLine(line.slice(0, 200)));

function looksLikeTask(section: Section, outline: Outline): boolean {
  if (isRuledOut(section)) return false;
  const label = headingLabel(section)?.label ?? '';
  const hasId = isId(label) && /^[A-Z]/.test(label);
  if (section.boxes.length === 0) {
    const hasBox = section.marks.some(({ kind }) => kind === 'box');
    return namesTask(section) || hasBox || (hasId && ownLines(section, outline).some(isStatusOrCriteria));
  }
  const isNamed = namesTask(section) || hasId;
  // "# APP-12: New login" above a checklist is the name of the list.
  if (isTitle(section, outline)) return isNamed && hasOnlyCriteria(section, outline);
  return isNamed || hasOnlyCriteria(section, outline);
}

function isRuledOut(section: Section): boolean {
  const label = headingLabel(section)?.label ?? '';
  if (GROUP.test(section.text) && !isId(label)) return true;
  if (OTHER_ID.test(label) || isCriteriaLabel(section.text) || holdsTasks(section)) return true;
  return andAbove(section).some(({ text }) => NEVER_WORK.test(text));
}

const isStatusOrCriteria = (line: string): boolean => Boolean(statusMarks(line, 0)?.length) || isCriteriaLabel(line);

/** `Task 3`, `User Story 2`, `US-001`, `Story: Export`. */
function namesTask(section: Section): boolean {
  const text = section.text.replace(/^\d[\d.]*\s+/, '');
  const noun = numberIn(text)?.noun;
  if (noun) return !isGroupNoun(noun) && noun !== 'step' && noun !== 'feature';
  return TASK_ID.test(headingLabel(section)?.label ?? '') || /^(?:user story|story|task): \S/i.test(text);
}

/** Boxes with ids of their own are tasks, as under spec-kit's user stories. Under "Task 1", `1.1` numbers a step. */
function holdsTasks(section: Section): boolean {
  const numbersAreSteps = namesTask(section);
  const isTask = ({ text }: Box): boolean => {
    const label = idIn(text)?.label ?? '';
    if (!isId(label)) return numberIn(text)?.noun === 'task';
    return /^\d/.test(label) ? !numbersAreSteps : !OTHER_ID.test(label);
  };
  const top = section.boxes.filter(({ parent }) => !parent);
  return top.filter(isTask).length * 2 > top.length;
}

/** Whether its first box comes after an "Acceptance criteria" label or subheading, with no other heading between. */
function hasOnlyCriteria(section: Section, outline: Outline): boolean {
  const [first] = section.boxes;
  if (!first || section.boxes.some((box) => box.section !== first.section)) return false;
  if (first.section !== section) {
    const isStory = headingLabel(section) !== undefined || section.level > 2;
    return isStory && first.section?.parent === section && isCriteriaLabel(first.section.text);
  }
  const before = proseLines(outline, section.line + 1, first.item.line);
  return before.some((line) => isCriteriaLabel(outline.lines[line] ?? ''));
}

function isTitle(section: Section, { sections }: Outline): boolean {
  return section === sections[0] && section.level === 1 && section.end === sections.at(-1)?.end;
}

function isStep({ text, parent }: Section): boolean {
  return numberIn(text)?.noun === 'step' && !(parent && isStep(parent));
}

function ownLines(section: Section, outline: Outline): string[] {
  return proseLines(outline, section.line + 1, section.end).map((line) => outline.lines[line] ?? '');
}
