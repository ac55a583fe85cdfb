/** Finds the title and the steps of a plan, and writes it as a task list. */

import {
  type Item,
  isOpen,
  type Lines,
  parseMarkdown,
  plainText,
  type Structure,
  textOutside,
} from '../markdown/index.ts';

export { findRoadmap } from './roadmap-file.ts';
export { verificationIn } from './verification.ts';

interface Step extends Lines {
  title: string;
}

const NUMBER = /^(?:(?:step|phase|task)\s+\d+|\d+[.)])[\s:.–—-]*/i;
const ASIDE =
  /^\W*(?:\d+\W+)?(?:verification|test plan|testing|acceptance(?: criteria)?|context|constraints|rules|notes|risks?|(?:open )?questions|assumptions|background|out of scope)\W*$/i;

export function planTitle(plan: string): string {
  const lines = plan.split(/\r?\n/).filter((line) => line.trim());
  const line =
    lines.find((each) => each.startsWith('# ')) ??
    lines.find((each) => !/^#+ (context|overview|summary|plan)\s*$/i.test(each));
  const title = plainText(line ?? '')
    .replace(/^(#+|[-*]|\d+\.)\s+/, '')
    .replace(/^(implementation )?plan\s*[:–—-]\s*/i, '');
  return title.slice(0, 120).replace(/[\s:]+$/, '') || 'Plan';
}

export const planSteps = async (plan: string): Promise<Step[]> => stepsIn(await parseMarkdown(plan));

/** The plan's other text, and then a box for each step. Undefined for a plan with no steps. */
export async function planAsList(plan: string): Promise<string | undefined> {
  const structure = await parseMarkdown(plan);
  const steps = stepsIn(structure);
  if (steps.length === 0) return undefined;
  const boxes = steps.map(({ title, line, end }) => {
    const details = structure.lines.slice(line + 1, end).map((text) => text && `  ${text}`);
    return [`- [ ] ${title}`, ...details].join('\n').trimEnd();
  });
  // A box outside the steps, as in a test plan, would be read as a task.
  const rest = textOutside(structure, steps).replace(/^([\s>]*(?:[-*+]|\d+[.)]) )\[ \] /gm, '$1');
  const title = /^# /.test(rest) ? '' : `# ${planTitle(plan)}`;
  return `${[title, rest, rest && '# Steps', boxes.join('\n')].filter(Boolean).join('\n\n')}\n`;
}

/** Its numbered headings; else its checkboxes; else its numbered list; else the bullets under a heading like "Steps". */
function stepsIn({ headings, items }: Structure): Step[] {
  const numbered = headings.filter(({ text }) => NUMBER.test(plainText(text)) && !ASIDE.test(text));
  const sections = numbered.filter(({ level }) => level === numbered[0]?.level);
  if (sections.length > 0)
    return sections.map(({ text, line, end }) => ({ title: plainText(text).replace(NUMBER, '') || text, line, end }));

  const headingOf = ({ line }: Item): string => headings.findLast((heading) => heading.line < line)?.text ?? '';
  const top = items.filter((item) => !item.parent && item.text && !ASIDE.test(headingOf(item)));
  const candidates = [
    top.filter(isOpen),
    top.filter(({ numbered }) => numbered),
    top.filter((item) => /steps|tasks|implementation$|changes|to.?do/i.test(headingOf(item))),
  ];
  return (candidates.find(({ length }) => length) ?? []).map(({ text, line, end }) => ({ title: text, line, end }));
}
