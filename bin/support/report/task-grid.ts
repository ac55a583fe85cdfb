/** The page's table of tasks by lanes, with a mark for each run that links to its diff. */
import { join, relative, sep } from 'node:path';
import { clip, printable } from '../../../lib/text.ts';
import type { TaskText } from '../experiment/results.ts';
import type { Background } from './experiment.ts';
import { tallyOf } from './lanes.ts';
import { escaped, escapedBlock, laneHeading } from './markup.ts';
import type { SessionRow } from './sessions.ts';
import { describeTally, outcomeOf, type Report } from './tables.ts';
import { dollars, duration } from './units.ts';

const MAX_TEXT_CHARS = 20_000;
const MAX_MARKS = 50;
const SIGNS = new Map([
  ['succeeded', '✓'],
  ['failed', '✗'],
]);

/** Links lead from `pageFolder`, so that they survive a move of the experiment with its page. */
export function taskGrid({ lanes, tasks, sessions }: Report, background: Background, pageFolder: string): string {
  if (tasks.length === 0 && background.folders.size === 0) return '';
  const names = tasks.length ? tasks.map(({ task }) => task) : [undefined];
  const rows = names.map((name) => {
    const runs = sessions.filter(({ lane, task }) => lane && (name === undefined || task === name));
    const title = name ?? runs.find(({ task }) => task)?.task ?? 'The task';
    const text = background.tasks.find((each) => each.name === title || (!name && !each.name));
    const cells = lanes.map(({ lane }) => {
      const own = runs.filter((run) => run.lane === lane);
      const marks = own.slice(-MAX_MARKS).map((run) => mark(run, background.folders.get(run.session_id), pageFolder));
      return `<td>${marks.join(' ')}<div class="soft">${escaped(describeTally(tallyOf(own)))}</div></td>`;
    });
    return `<tr><td>${taskCell(title, text)}</td>${cells.join('')}</tr>`;
  });
  const head = lanes.map(({ lane }, index) => `<th>${laneHeading(lane, index, background)}</th>`);
  const links = background.folders.size
    ? ' A mark links to its diff. Open a task for its whole prompt and its check.'
    : '';
  return `<section id="tasks"><h2>Tasks</h2><p class="soft">Each mark is a run, and ! is one that weakened the tests.${links}</p>
<table class="wraps"><tr><th>Task</th>${head.join('')}</tr>\n${rows.join('\n')}</table></section>`;
}

function taskCell(title: string, text: TaskText | undefined): string {
  if (!text) return `<b>${escaped(title)}</b>`;
  const block = (whole: string): string => `<pre>${escapedBlock(clip(printable(whole).trim(), MAX_TEXT_CHARS))}</pre>`;
  const check = text.check ? `Check:${block(text.check)}` : "No check, so the session's outcome decides.";
  return `<details><summary><b>${escaped(title)}</b> <span class="soft">${escaped(clip(text.prompt, 90))}</span></summary>
Prompt:${block(text.prompt)}${check}</details>`;
}

function mark(run: SessionRow, folder: string | undefined, pageFolder: string): string {
  const cost = run.cost_usd === null ? 'cost unknown' : dollars(run.cost_usd);
  const title = escaped([outcomeOf(run), cost, duration(run.active_seconds)].join(', '));
  const sign = run.tests_weakened ? '!' : (SIGNS.get(run.outcome) ?? '?');
  const attributes = `class="run ${SIGNS.has(run.outcome) ? run.outcome : 'soft'}" title="${title}"`;
  if (!folder) return `<span ${attributes}>${sign}</span>`;
  const steps = relative(pageFolder, join(folder, 'changes.diff')).split(sep);
  return `<a ${attributes} href="${escaped(steps.map(encodeURIComponent).join('/'))}">${sign}</a>`;
}
