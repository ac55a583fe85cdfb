/** Reads a Markdown task list. */
import { type Lines, type MarkdownParser, textOutside } from '../../markdown/index.ts';
import { checksIn } from './checks.ts';
import { andAbove, collect } from './collect.ts';
import type { Entry, ListFile, Reading, State } from './entry.ts';
import { isGroupNoun } from './labels.ts';
import { type Mark, STATUS_LINE, statusMarks, withMarks, withNewMark } from './markdown-marks.ts';
import { boxesIn, findTasks, headingsAbove } from './markdown-tasks.ts';
import { isCalledOff, type Node, nodesOf } from './markdown-tree.ts';
import { needsIn } from './needs.ts';
import { quoted, unknownStatus } from './status.ts';

interface Standing {
  state: State;
  /** Its own marks, and those of its steps. */
  marks: Mark[];
  oddities: string[];
}

/** With `boxesOnly`, each ordinary box with none below it is a task, as in the runs that Hookline 0.1 stored. */
export function readMarkdown({ file, text }: ListFile, parse: MarkdownParser, boxesOnly = false): Reading {
  const structure = parse(text);
  const nodes = nodesOf(structure, /(?:^|[\\/])\.kiro[\\/]/.test(file) || /[_*]Requirements: \d/.test(text));
  const leaves = nodes.filter(({ item, children }) => /^\[[ xX✓✔]?\]/.test(item?.box ?? '') && children.length === 0);
  const { tasks, asides } = boxesOnly ? { tasks: leaves, asides: [] } : findTasks(nodes);
  const isTask = new Set(tasks);
  const standings = new Map(tasks.map((task) => [task, standingOf(task, isTask)]));
  const labels = new Set(nodes.map(({ label }) => label));

  const marked = (task: Node, { state, marks }: Standing, ticked: boolean): string => {
    // Clearing leaves a task that is already open as it is, with the steps that it has finished.
    if (!ticked && state !== 'done') return text;
    const allMarks = [...standings.values(), ...nodes.filter(({ item }) => item)].flatMap((each) => each.marks);
    if (marks.length === 0) return withNewMark(text, task.line, allMarks);
    const open = tasks.filter((other) => other !== task && standings.get(other)?.state === 'open');
    const unfinished = new Set(open.flatMap(andAbove));
    const completed = andAbove(task.parent).filter((above) => ticked && !unfinished.has(above) && !isTask.has(above));
    const boxes = completed.flatMap((above) => (above.item ? above.marks : (above.summary?.marks ?? [])));
    return withMarks(text, [...marks, ...boxes], ticked, allMarks);
  };

  const entries = [...standings].map(([task, standing], index): Entry => {
    const position = labels.has(`T${index + 1}`) ? `L${task.line + 1}` : `T${index + 1}`;
    // Boxes in several places can each say "Task 1", so there the number stays in the title.
    const [id, title] = task.item && task.noun ? [undefined, task.text] : [task.label, task.title];
    const { oddities, ...stated } = statedIn(task);
    return {
      id: id ?? position,
      label: task.label,
      title: title.endsWith(')') ? title.replace(/(?<=\S) ?\((?:depends|check:).*/i, '') : title,
      under: task.parent?.noun ? task.parent.text : (task.parent?.title ?? ''),
      groups: andAbove(isGroupNoun(task.noun) ? task : task.parent).flatMap(groupLabel),
      place: task.line,
      details: detailsOf(task, structure.lines),
      state: standing.state,
      ...stated,
      oddities: [...standing.oddities, ...oddities],
      marked: (ticked) => marked(task, standing, ticked),
    };
  });
  const parts = [...tasks, ...tasks.flatMap(itemsAbove), ...nodes.flatMap(({ summary }) => summary ?? [])];
  return { entries, rules: textOutside(structure, parts), warnings: warningsAbout(asides) };
}

const itemsAbove = (task: Node): Node[] => andAbove(task.parent).filter(({ item }) => item);
/** A group's own text ends where the first node below it starts. */
const introOf = ({ line, end, children }: Node): Lines => ({ line, end: children[0]?.line ?? end });

function standingOf(task: Node, tasks: Set<Node>): Standing {
  const steps = boxesIn(task).flatMap((box) => (tasks.has(box) ? [] : box.marks));
  // A status that we do not know may be something else, such as "Status: 404". It is never overwritten.
  const statusAt = task.item ? -1 : task.prose.findIndex((line) => STATUS_LINE.test(line));
  const statusLine = task.prose[statusAt];
  const status = statusLine ? statusMarks(statusLine, task.line + statusAt) : [];
  const own = [...(task.summary?.marks ?? []), ...status, ...task.marks];
  const isOff = (node: Node): boolean => isCalledOff(node) || node.marks[0]?.state === 'skipped';
  const stated = own[0]?.state ?? stateOfSteps(steps);
  const state = stated === 'open' && [task, ...itemsAbove(task)].some(isOff) ? 'skipped' : stated;

  const odd = [...own, ...steps].filter((mark) => mark.state === 'open' && /^\[\s*[^\s\]]/.test(mark.text));
  const oddities = odd.map(({ text }) => `The mark ${text} is taken as not done`);
  if (statusLine && status.length === 0) oddities.push(unknownStatus(statusLine.replace(STATUS_LINE, '').trim()));
  if (steps.some((step) => step.state === 'skipped')) oddities.push('Has a step that is marked as skipped');
  if (task.isOptional) oddities.push('Marked optional, and run like any other task');
  if (state === 'done' && steps.some((step) => step.state === 'open'))
    oddities.push('Taken as done, though some of its boxes are open');
  return { state, marks: [...own, ...steps], oddities };
}

function stateOfSteps(steps: Mark[]): State {
  if (steps.length === 0 || steps.some(({ state }) => state === 'open')) return 'open';
  return steps.some(({ state }) => state === 'done') ? 'done' : 'skipped';
}

/** A box above passes its check and dependencies down, and a phase its dependencies. The nearest check wins. */
function statedIn(task: Node): Pick<Entry, 'check' | 'needs' | 'oddities'> {
  const proseOf = (node: Node): string[] =>
    node === task ? node.prose : node.prose.slice(0, introOf(node).end - node.line);
  const sources = [task, task.summary ?? [], itemsAbove(task)].flat();
  const phases = headingsAbove(task).filter(({ noun }) => isGroupNoun(noun));
  const checks = sources.map((node) => checksIn(proseOf(node)));
  return {
    check: checks.find(({ check }) => check)?.check,
    needs: [...sources, ...phases].flatMap((node) => needsIn(proseOf(node), node.line)),
    oddities: checks.flatMap(({ oddities }) => oddities),
  };
}

function detailsOf(task: Node, lines: string[]): string {
  const sourceOf = ({ line, end }: Lines): string => lines.slice(line, end).join('\n').trimEnd();
  const withoutBox = (source: string): string => source.replace(/^[\s\d.)*+•-]*\[[^\]]*\] */, '');
  const headings = headingsAbove(task).map(({ text }) => text);
  const under = headings.length > 0 && `Under: ${headings.reverse().join(' > ')}`;
  const parents = itemsAbove(task).map((above) => `Part of: ${withoutBox(sourceOf(introOf(above)))}`);
  const own = [task.summary ?? [], task].flat().map((node) => withoutBox(sourceOf(node)));
  return [under, ...parents.reverse(), ...own].filter(Boolean).join('\n');
}

/** "Phase 2" is not task 2. Nor is "2. Setup", unless the tasks in it are 2.1, 2.2 and so on. */
function groupLabel({ noun, label, item, children }: Node): string[] {
  if (!label) return [];
  if (isGroupNoun(noun)) return [`${noun} ${label}`];
  return item || /^[A-Z]/.test(label) || children[0]?.text.includes(`${label}.`) ? [label] : [];
}

function warningsAbout(asides: Node[]): string[] {
  const open = asides.filter(({ marks }) => marks[0]?.state !== 'done');
  return [...collect(open, (box) => [headingsAbove(box)[0]?.text ?? 'the title'])].map(([heading, boxes]) => {
    const names = boxes.map(({ text }) => quoted(text)).join(', ');
    return `Under "${heading}", these are not taken as tasks, and are left to you: ${names}.`;
  });
}
