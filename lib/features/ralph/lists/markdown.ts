/** Reads a Markdown task list. */
import { redact } from '../../../redact.ts';
import { oneLine } from '../../../text.ts';
import { parseMarkdown, textOutside } from '../../markdown/index.ts';
import { andAbove, collect } from './collect.ts';
import type { Entry, Reading, Target } from './entry.ts';
import { idIn, isGroupNoun, numberIn } from './labels.ts';
import { checksIn } from './markdown-checks.ts';
import { headingLabel } from './markdown-headings.ts';
import { needsIn } from './markdown-needs.ts';
import { type Box, type Outline, outlineOf, type Section } from './markdown-outline.ts';
import { boxWithPlainKey } from './markdown-plain-keys.ts';
import { type Document, type Standing, standingOf, withBox, withTask } from './markdown-state.ts';
import { boxLabel, type Found, findTasks } from './markdown-tasks.ts';
import { detailsWriter, passagesOf, proseOf } from './markdown-text.ts';

export async function readMarkdown(file: string, text: string): Promise<Reading> {
  const isKiro = /(?:^|[\\/])\.kiro[\\/]/.test(file) || /[_*]Requirements: \d/.test(text);
  const structure = await parseMarkdown(text);
  const outline = outlineOf(structure, isKiro);
  const { tasks, asides } = findTasks(outline);
  const standings = tasks.map((task) => standingOf(task, outline));
  const allMarks = [...outline.boxes.map(({ mark }) => mark), ...standings.flatMap(({ marks }) => marks)];
  const document: Document = { text, allMarks };

  const labels = new Set([...outline.boxes.map((box) => idIn(box.text)?.label), ...tasks.map(idOf)]);
  const detailsOf = detailsWriter(outline);
  const entries = tasks.map((task, index): Entry => {
    const standing = standings[index] as Standing;
    const position = labels.has(`T${index + 1}`) ? `L${task.line + 1}` : `T${index + 1}`;
    const { check, needs, oddities } = statedIn(task, outline);
    return {
      id: idOf(task) ?? position,
      label: task.box ? boxLabel(task.box) : idOf(task),
      title: titleOf(task),
      ...groupsOf(task),
      place: task.line,
      details: detailsOf(task),
      state: standing.state,
      needs,
      check,
      oddities: [...standing.oddities, ...oddities],
      marked: (ticked) => withTask(document, task, standing, ticked),
    };
  });

  const byPlainKey = (key: string): Target | undefined => {
    const box = boxWithPlainKey(outline.boxes, key);
    if (!box) return undefined;
    const index = tasks.findIndex((task) => task.box === box || task.steps.includes(box));
    const task = tasks[index];
    const standing = standings[index];
    const owner = task && standing && { task, standing };
    return { entry: entries[index], marked: (ticked) => withBox(document, box, ticked, owner) };
  };
  const parts = tasks.flatMap(({ box, section }) => [section ?? [], andAbove(box).map(({ item }) => item)].flat());
  return { entries, rules: textOutside(structure, parts), warnings: warningsAbout(asides), byPlainKey };
}

function idOf({ box, section }: Found): string | undefined {
  return section ? headingLabel(section)?.label : idIn(box?.text ?? '')?.label;
}

function titleOf({ box, section }: Found): string {
  const text = section?.text ?? box?.text ?? '';
  const title = (section ? headingLabel(section) : idIn(text))?.title || text;
  const note = title.endsWith(')') ? title.search(/\((?:depends|check:)/i) : -1;
  return note > 0 ? title.slice(0, note).trimEnd() : title;
}

/** A box above passes its check and dependencies down. The nearest check wins. */
function statedIn(task: Found, outline: Outline): Pick<Entry, 'check' | 'needs' | 'oddities'> {
  const passages = passagesOf(task);
  const checks = passages.map((passage) => checksIn(proseOf(outline, passage)));
  return {
    check: checks.find(({ check }) => check)?.check,
    needs: passages.flatMap((passage) => needsIn(proseOf(outline, passage), passage.start)),
    oddities: checks.flatMap(({ oddities }) => oddities),
  };
}

function groupsOf({ box, section }: Found): Pick<Entry, 'under' | 'groups'> {
  const boxes = section ? [] : andAbove(box?.parent);
  const sections = andAbove(section ? section.parent : box?.section);
  const nearest = (boxes[0] ?? sections[0])?.text ?? '';
  const groups = [...boxes.map(boxLabel), ...sections.map(groupLabel)];
  return { under: idIn(nearest)?.title ?? nearest, groups: groups.filter((label) => label !== undefined) };
}

/** "Phase 2" is not task 2. Nor is "2. Setup", unless the tasks in it are 2.1, 2.2 and so on. */
function groupLabel(section: Section): string | undefined {
  const numbered = numberIn(section.text);
  if (numbered && isGroupNoun(numbered.noun)) return `${numbered.noun} ${numbered.label}`;
  const label = headingLabel(section)?.label ?? '';
  const firstInside = (section.boxes[0] ?? section.children[0])?.text ?? '';
  return /^[A-Z]/.test(label) || (label && firstInside.includes(`${label}.`)) ? label : undefined;
}

function warningsAbout(asides: Box[]): string[] {
  const open = asides.filter(({ mark }) => mark.state !== 'done');
  return [...collect(open, ({ section }) => [section])].map(([section, boxes]) => {
    const names = boxes.map(({ text }) => `"${oneLine(redact(text), 50)}"`);
    return `The boxes under "${section?.text}" are not taken as tasks, and are left to you: ${names.join(', ')}.`;
  });
}
