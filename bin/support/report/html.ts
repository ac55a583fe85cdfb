/** A report as one page with no script and no outside resource. Its charts are SVG, drawn here by Observable Plot. */
import type { PlotOptions } from '@observablehq/plot';
import { oneLine, plural } from '../../../lib/text.ts';
import type { Background } from './experiment.ts';
import type { Lane } from './lanes.ts';
import { escaped, laneColour } from './markup.ts';
import type { Measure } from './pairs.ts';
import type { Plotting } from './plotting.ts';
import type { SessionRow } from './sessions.ts';
import { differenceTable, HEADINGS, laneTable, type Report, sessionTable, shortId } from './tables.ts';
import { taskGrid } from './task-grid.ts';
import type { Mark } from './timeline.ts';
import { duration } from './units.ts';

const draw = ({ Plot, document }: Plotting, options: PlotOptions): string =>
  String(Plot.plot({ document, className: 'chart', style: { fontSize: '12px' }, ...options }));

const STYLE = `
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1b2230; --soft: #5d6778; --line: #dfe3ea;
  --c0: #2f6fde; --c1: #d9730d; --c2: #8a4fd3; --c3: #0b8f8f; --good: #1a7f4b; --bad: #cf3341; }
@media (prefers-color-scheme: dark) { :root { --page: #11151c; --card: #1a202b; --ink: #e6eaf1; --soft: #9aa5b6; --line: #2e3746;
  --c0: #6fa3ff; --c1: #f5a54a; --c2: #bb92f5; --c3: #4cc9c9; --good: #56c88c; --bad: #ff7b85; } }
body { margin: 0 auto; max-width: 1080px; padding: 32px 20px; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
h1 { margin: 0; font-size: 26px; overflow-wrap: anywhere; } h2 { margin: 0 0 12px; font-size: 17px; } h3 { margin: 0; font-size: 14px; }
section { margin-top: 20px; padding: 20px 24px; background: var(--card); border: 1px solid var(--line); border-radius: 10px; overflow-x: auto; }
.soft, th, h3 span { color: var(--soft); font-weight: 400; } p { margin: 4px 0; }
.verdict { margin-bottom: 16px; padding: 8px 14px; border-left: 4px solid var(--c0); background: var(--page); font-size: 16px; }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(280px, 1fr)); gap: 16px; margin-bottom: 12px; }
table { width: 100%; border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: 6px 10px 6px 0; border-bottom: 1px solid var(--line); text-align: left; white-space: nowrap; } tr:last-child td { border: 0; }
.succeeded { color: var(--good); } .failed { color: var(--bad); } .partial { color: var(--c1); }
table + table { margin-top: 16px; } #lanes table, .wraps { table-layout: fixed; } #lanes td, #lanes th, .wraps td, .wraps th { white-space: normal; overflow-wrap: anywhere; vertical-align: top; }
th b { color: var(--ink); } summary { cursor: pointer; } pre { margin: 2px 0 8px; padding: 8px; background: var(--page); white-space: pre-wrap; font-size: 12px; }
.run { display: inline-block; width: 22px; border: 1px solid; border-radius: 5px; line-height: 20px; text-align: center; text-decoration: none; }
article { padding-top: 12px; } .key { margin-right: 16px; } .key i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; }`;

const KINDS: Record<Mark['kind'], { row: string; colour: string }> = {
  tool: { row: 'Tools', colour: 'var(--c0)' },
  'failed tool': { row: 'Tools', colour: 'var(--bad)' },
  agent: { row: 'Agents', colour: 'var(--c2)' },
  compaction: { row: 'Hooks', colour: 'var(--c3)' },
  denial: { row: 'Hooks', colour: 'var(--c1)' },
};

interface Page {
  timelines: Map<SessionRow, Mark[]>;
  background: Background;
  /** Where the page is written. */
  folder: string;
}

export function renderHtml(plotting: Plotting, report: Report, { timelines, background, folder }: Page): string {
  const { title, sessions, lanes, damaged_lines } = report;
  const dates = [...new Set([sessions[0], sessions.at(-1)].map((session) => session?.started_at.slice(0, 10)))].join(
    ' to ',
  );
  const key = Object.entries(KINDS).map(
    ([kind, { colour }]) => `<span class="key"><i style="background:${colour}"></i>${kind}</span>`,
  );

  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${escaped(title)}: Hookline report</title><style>${STYLE}</style></head><body>
<h1>${escaped(title)}</h1>
<p class="soft">${plural(sessions.length, 'session')}, ${dates}${damaged_lines ? `. ${plural(damaged_lines, 'damaged line')} skipped` : ''}</p>
${lanes.length ? laneSection(plotting, report, background) + taskGrid(report, background, folder) : ''}
<section id="sessions"><h2>Sessions</h2>${table(sessionTable(sessions))}</section>
<section id="timelines"><h2>Timelines</h2><p class="soft">${key.join('')}</p>
<p class="soft">Active time, with idle gaps left out. Point at a mark for its details.${timelines.size < sessions.length ? ` The latest ${timelines.size} sessions are shown.` : ''}</p>
${[...timelines].map(([session, marks]) => timeline(plotting, session, marks)).join('\n')}</section>
</body></html>\n`;
}

function laneSection(plotting: Plotting, { lanes, verdict, comparisons }: Report, background: Background): string {
  const spending = lanes.some(({ priced }) => priced) ? 'cost_usd' : 'tokens';
  const measures: Measure[] = ['success_rate', spending, 'active_seconds'];
  return `<section id="lanes"><h2>Lanes</h2>${verdict ? `<p class="verdict">${escaped(verdict)}</p>` : ''}
<div class="charts">${measures.map((measure) => laneChart(plotting, lanes, measure)).join('')}</div>
${table(laneTable(lanes, background))}${comparisons.length ? table(differenceTable(comparisons)) : ''}</section>`;
}

function table([head = [], ...rows]: string[][]): string {
  const cell = (text: string): string => {
    const outcome = /^(succeeded|failed|partial)(,|$)/.exec(text)?.[1];
    return `<td${outcome ? ` class="${outcome}"` : ''}>${escaped(text)}</td>`;
  };
  const body = rows.map((row) => `<tr>${row.map(cell).join('')}</tr>`);
  return `<table><tr>${head.map((text) => `<th>${escaped(text)}</th>`).join('')}</tr>\n${body.join('\n')}</table>`;
}

/** A dot for the estimate, on a line for its confidence interval. */
function laneChart(plotting: Plotting, lanes: Lane[], measure: Measure): string {
  const { heading, format } = HEADINGS[measure];
  const data = lanes.flatMap((lane, index) =>
    lane[measure] ? { ...lane[measure], name: lane.lane, colour: laneColour(index) } : [],
  );
  const top = measure === 'success_rate' ? 1 : Math.max(0, ...data.map(({ value, high }) => high ?? value)) || 1;
  const { Plot } = plotting;
  const chart = draw(plotting, {
    width: 330,
    height: 44 + 44 * lanes.length,
    marginLeft: 76,
    marginRight: 30,
    color: { type: 'identity' },
    x: {
      domain: [0, top],
      label: null,
      grid: true,
      ticks: 3,
      tickFormat: measure === 'tokens' ? '~s' : format,
      insetLeft: 8,
    },
    y: { label: null, tickSize: 0, domain: data.map(({ name }) => name), tickFormat: (name) => oneLine(name, 12) },
    marks: [
      Plot.ruleY(data, {
        y: 'name',
        x1: 'low',
        x2: 'high',
        stroke: 'colour',
        strokeWidth: 7,
        strokeOpacity: 0.35,
        strokeLinecap: 'round',
      }),
      Plot.dot(data, { y: 'name', x: 'value', fill: 'colour', r: 6 }),
      Plot.text(data, { y: 'name', x: 'value', text: ({ value }) => format(value), dy: -15, fontWeight: 600 }),
    ],
  });
  return `<div><h3>${heading}</h3>${chart}</div>`;
}

function timeline(plotting: Plotting, session: SessionRow, marks: Mark[]): string {
  const { lane, task, outcome, active_seconds } = session;
  const span = Math.max(active_seconds, 0.1, ...marks.map(({ to }) => to));
  const data = marks.map((mark) => ({
    ...mark,
    ...KINDS[mark.kind],
    to: Math.max(mark.to, mark.from + span / 250),
    label: oneLine(mark.label, 160),
  }));
  const { Plot } = plotting;
  const chart = draw(plotting, {
    width: 1030,
    height: 84,
    marginLeft: 56,
    marginTop: 4,
    marginBottom: 22,
    color: { type: 'identity' },
    x: { domain: [0, span * 1.005], label: null, grid: true, tickFormat: duration, tickSize: 3 },
    y: { domain: ['Tools', 'Agents', 'Hooks'], label: null, tickSize: 0, padding: 0.3 },
    marks: [Plot.barX(data, { y: 'row', x1: 'from', x2: 'to', fill: 'colour', title: 'label', rx: 1.5 })],
  });
  return `<article><h3>${escaped(shortId(session))} <span>${escaped([lane, task, outcome].filter(Boolean).join(', '))}</span></h3>${chart}</article>`;
}
