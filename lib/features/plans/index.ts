/** Finds the title and the steps of a plan. */

import { type Item, parseMarkdown, plainText } from '../markdown/index.ts';

export { findRoadmap } from './roadmap-file.ts';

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

export interface PlanStep {
  title: string;
  details: string[];
}

/** Its numbered headings; else its checkboxes; else its numbered list; else the bullets under a heading like "Steps". */
export async function planSteps(plan: string): Promise<PlanStep[]> {
  const { lines, headings, items } = await parseMarkdown(plan);
  const stepOf = ({ text, line, end }: Item): PlanStep => ({ title: text, details: lines.slice(line + 1, end) });
  const top = items.filter(({ parent, text }) => !parent && text);
  const isUnder = (pattern: RegExp, { line }: Item): boolean =>
    pattern.test(headings.findLast((heading) => heading.line < line)?.text ?? '');
  const ASIDE =
    /^\W*(?:\d+\W+)?(?:verification|test plan|testing|acceptance(?: criteria)?|context|risks?|(?:open )?questions|assumptions|background|out of scope)\W*$/i;

  const NUMBER = /^(?:(?:step|phase|task)\s+\d+|\d+[.)])[\s:.–—-]*/i;
  const numbered = headings.filter(({ text }) => NUMBER.test(plainText(text)) && !ASIDE.test(text));
  const sections = numbered
    .filter(({ level }) => level === numbered[0]?.level)
    .map(({ text, line, level }) => ({
      title: plainText(text).replace(NUMBER, '') || text,
      details: lines.slice(line + 1, headings.find((next) => next.line > line && next.level <= level)?.line),
    }));
  if (sections.length) return sections;

  const boxes = top.filter((item) => item.ticked === false && !isUnder(ASIDE, item));
  if (boxes.length) return boxes.map(stepOf);

  const listed = top.filter((item) => item.numbered && !isUnder(ASIDE, item));
  return (
    listed.length ? listed : top.filter((item) => isUnder(/steps|tasks|implementation$|changes|to.?do/i, item))
  ).map(stepOf);
}
