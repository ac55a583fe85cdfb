/** A report as one page with no script and no outside resource. */
import { relative, sep } from 'node:path';
import type { Review } from '../../../lib/features/ralph/index.ts';
import { clip, oneLine, printable } from '../../../lib/text.ts';
import { commandToRun } from '../cli/print.ts';
import type { TaskText } from '../experiment/results.ts';
import { laneChart, type Plotting, timelineChart } from './charts.ts';
import { describeSession, groupsOf, type Section, sectionsOf, totalsOf } from './describe.ts';
import { MEASURES, type Measure } from './pairs.ts';
import { describeRun, evidenceOf } from './review.ts';
import type { SessionRow } from './sessions.ts';
import type { Report } from './source.ts';
import { MARK_KINDS, type Mark } from './timeline.ts';

/** The groups that hold this many of the latest sessions start unfolded. */
const OPEN_SESSIONS = 10;
const MAX_TEXT_CHARS = 20_000;

const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2230; --soft: #5d6778; --line: #dfe3ea;
  --c0: #2f6fde; --c1: #b85c00; --c2: #8a4fd3; --c3: #0b8f8f; --good: #1a7f4b; --bad: #cf3341; }
@media (prefers-color-scheme: dark) { :root { --page: #11151c; --card: #1a202b; --ink: #e6eaf1; --soft: #9aa5b6; --line: #2e3746;
  --c0: #6fa3ff; --c1: #f5a54a; --c2: #bb92f5; --c3: #4cc9c9; --good: #56c88c; --bad: #ff7b85; } }
body { margin: 0 auto; max-width: 1000px; padding: 32px 20px; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0 0 4px; font-size: 26px; } h2 { margin: 0 0 8px; font-size: 17px; }
section:has(table) > h2 + p { font-weight: 600; } p { margin: 2px 0; } a { color: var(--c0); }
section { margin-top: 16px; padding: 18px 24px; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
th, small, .item p { color: var(--soft); font-size: 14px; font-weight: 400; }
figure { display: inline-block; margin: 16px 8px 0 0; } figcaption { font-weight: 600; }
table { width: 100%; margin-top: 16px; border-collapse: collapse; table-layout: fixed; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 10px 6px 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
details { margin-top: 10px; padding-top: 10px; border-top: 1px solid var(--line); } summary { cursor: pointer; }
.item { margin-left: 34px; padding: 0; border: 0; } .item summary { list-style-position: outside; }
pre { margin: 6px 0; padding: 8px; background: var(--page); white-space: pre-wrap; font-size: 12px; }
mark { margin-right: 4px; padding: 1px 8px; border: 1px solid; border-radius: 10px; background: none; color: var(--soft); font-size: 12px; white-space: nowrap; }
.succeeded, .verified { color: var(--good); } .failed, .blocked { color: var(--bad); } .partial, .held, .waiting { color: var(--c1); }`;

/** Markup that is safe to put in a page as it is. */
class Markup extends String {}

/** Escapes every value that is not markup already, so that users' text stays text. Nothing is written for a falsy one. */
function html(pieces: TemplateStringsArray, ...values: unknown[]): Markup {
  const escaped = (text: string): string => printable(text).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const written = (value: unknown): string => (value instanceof Markup ? String(value) : escaped(String(value || '')));
  return new Markup(String.raw({ raw: pieces }, ...values.map((value) => [value].flat().map(written).join('\n'))));
}

interface Page {
  plotting: Plotting;
  timelines: Map<SessionRow, Mark[]>;
  /** Links lead from here, so that they survive a move of the experiment with its page. */
  folder: string;
}

export function renderHtml(report: Report, page: Page): string {
  const [summary, ...sections] = sectionsOf(report);
  const tasks = report.experiment?.tasks ?? [];
  return html`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${report.title}: Hookline report</title><style>${new Markup(STYLE)}</style></head><body>
<h1>${summary?.heading}</h1>${paragraphs(summary?.lines)}
${report.reviews?.map(review)}
${sections.map((each) => section(each, each.tables && laneCharts(report, page)))}
${tasks.length && html`<section id="tasks"><h2>Tasks</h2>${tasks.map(task)}</section>`}
${sessionList(report, page)}</body></html>\n`.toString();
}

const paragraphs = (lines: string[] = []): Markup[] => lines.map((line) => html`<p>${line}</p>`);
const block = (text: string): Markup => html`<pre>${clip(text.trim(), MAX_TEXT_CHARS)}</pre>`;

function section({ heading, lines, tables = [] }: Section, charts?: Markup[]): Markup {
  const row = (cells: string[], index: number): Markup =>
    html`<tr>${cells.map((cell) => (index ? html`<td>${cell}</td>` : html`<th>${cell}</th>`))}</tr>`;
  const body = tables.map((rows) => html`<table>${rows.map(row)}</table>`);
  return html`<section><h2>${heading}</h2>${paragraphs(lines)}<div>${charts}</div>${body}</section>`;
}

function review(run: Review): Markup {
  const [heading, standing] = describeRun(run);
  const next = run.tasks.some((each) => each.needs_decision) && `To decide, run: ${commandToRun('ralph review')}`;
  const tasks = run.tasks.map((each) => {
    const { quotes, lines } = evidenceOf(each);
    const evidence = html`<p>${each.reason}</p>${quotes.length && block(quotes.join('\n'))}${paragraphs(lines)}`;
    return item(each.verdict, html`<b>${each.id} ${each.title}</b>`, evidence, each.needs_decision);
  });
  return html`<section><h2>Ralph: ${heading}</h2><p>${standing} ${next}</p>${tasks}</section>`;
}

/** A session or a task. A click on its `head` unfolds the `rest`. */
const item = (state: string, head: Markup, rest: unknown, isOpen: boolean): Markup =>
  html`<details class="item" ${isOpen && 'open'}><summary><mark class="${state}">${state}</mark> ${head}</summary>${rest}</details>`;

function laneCharts({ lanes }: Report, { plotting }: Page): Markup[] {
  const spending = lanes.some(({ priced }) => priced) ? 'cost_usd' : 'tokens';
  const measures: Measure[] = ['success_rate', spending, 'active_seconds'];
  return measures.map(
    (measure) =>
      html`<figure><figcaption>${MEASURES[measure].heading}</figcaption>${new Markup(laneChart(plotting, lanes, measure))}</figure>`,
  );
}

function task({ name, prompt, check }: TaskText): Markup {
  return html`<details><summary><b>${name}</b> <small>${oneLine(prompt, 90)}</small></summary>
Prompt:${block(prompt)}${check ? html`Check:${block(check)}` : "No check, so the session's outcome decides."}</details>`;
}

function sessionList(report: Report, page: Page): Markup {
  const newest = report.sessions.toReversed();
  const key = Object.entries(MARK_KINDS).map(
    ([kind, { colour }]) => html`<span style="color:${colour}">■</span> ${kind}&ensp;`,
  );
  const groups = [...groupsOf(newest)].map(([name, sessions]) => {
    const isOpen = sessions.some((each) => newest.indexOf(each) < OPEN_SESSIONS);
    return html`<details ${isOpen && 'open'}><summary><b>${name}</b> <small>${totalsOf(sessions).join('; ')}</small></summary>
${sessions.map((each) => session(each, report, page))}</details>`;
  });
  return html`<section id="sessions"><h2>Sessions</h2>
<small>Click a session for its timeline of active time, and point at a mark for its details.<br>${key}</small>${groups}</section>`;
}

function session(row: SessionRow, { experiment, sessions }: Report, { plotting, timelines, folder }: Page): Markup {
  const { title, lines } = describeSession(row);
  const diff = experiment?.diffs[row.session_id];
  const link = diff && html`<a href="${relative(folder, diff).split(sep).map(encodeURIComponent).join('/')}">diff</a>`;
  const marks = timelines.get(row) ?? [];
  const timeline = marks.length
    ? new Markup(timelineChart(plotting, marks))
    : html`<p>${timelines.has(row) ? 'It used no tools.' : 'Only the latest sessions have a timeline.'}</p>`;
  return item(row.outcome, html`<b>${title}</b> ${link}${paragraphs(lines)}`, timeline, row === sessions.at(-1));
}
