/** The page's charts, as SVG. Their colours are the page's CSS variables, so that they suit light and dark. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { PlotOptions } from '@observablehq/plot';
import { writeOwn } from '../../../lib/files/own.cjs';
import { loadersOf } from '../../../lib/launch.cjs';
import { oneLine } from '../../../lib/text.ts';
import { fetchOnce, folderFor, type OnDemand } from '../install/on-demand.ts';
import type { Lane } from './lanes.ts';
import { MEASURES, type Measure } from './pairs.ts';
import { MARK_KINDS, type Mark } from './timeline.ts';
import { duration } from './units.ts';

export interface Plotting {
  Plot: typeof import('@observablehq/plot');
  document: PlotOptions['document'];
}

/** These packages are larger than all the others together, so the first report that needs them fetches them. */
export const PLOTTING: OnDemand = {
  name: 'plotting',
  description: 'the packages that draw the charts',
  versions: { '@observablehq/plot': '0.6.19', linkedom: '0.18.15' },
};

const ENTRY = `import { parseHTML } from 'linkedom';
export * as Plot from '@observablehq/plot';
export const { document } = parseHTML('<html><body></body></html>');
`;

/** They are hundreds of ES modules, so they are loaded as one cached bundle. */
export async function loadPlotting(root: string): Promise<Plotting> {
  const entry = join(folderFor(PLOTTING), 'plotting.mjs');
  if (!existsSync(entry)) writeOwn(entry, ENTRY);
  await fetchOnce(PLOTTING, root);
  const [load] = await loadersOf([entry]);
  return load?.();
}

const SHARED: PlotOptions = {
  className: 'chart',
  style: { fontSize: '12px' },
  label: null,
  color: { type: 'identity' },
};

/** A dot for the estimate, on a line for its confidence interval. */
export function laneChart({ Plot, document }: Plotting, lanes: Lane[], measure: Measure): string {
  const { format } = MEASURES[measure];
  const data = lanes.flatMap((lane, index) =>
    lane[measure] ? { ...lane[measure], lane: lane.lane, colour: `var(--c${index % 4})` } : [],
  );
  const top = measure === 'success_rate' ? 1 : Math.max(0, ...data.map(({ value, high }) => high ?? value)) || 1;
  const marks = [
    Plot.ruleY(data, { y: 'lane', x1: 'low', x2: 'high', stroke: 'colour', strokeWidth: 7, strokeOpacity: 0.35 }),
    Plot.dot(data, { y: 'lane', x: 'value', fill: 'colour', r: 6 }),
    Plot.text(data, { y: 'lane', x: 'value', text: ({ value }) => format(value), dy: -15, fontWeight: 600 }),
  ];
  const size = { width: 300, height: 44 + 44 * lanes.length, marginLeft: 76, marginRight: 30 };
  const x = { domain: [0, top], grid: true, ticks: 3, tickFormat: format, insetLeft: 8 };
  const y = { tickSize: 0, tickFormat: (name: string) => oneLine(name, 12) };
  return String(Plot.plot({ ...SHARED, document, ...size, x, y, marks }));
}

export function timelineChart({ Plot, document }: Plotting, timeline: Mark[]): string {
  const span = Math.max(0.1, ...timeline.map(({ to }) => to));
  // The shortest call still gets a visible width.
  const data = timeline.map((mark) => ({
    ...mark,
    ...MARK_KINDS[mark.kind],
    to: Math.max(mark.to, mark.from + span / 250),
  }));
  const marks = [Plot.barX(data, { y: 'row', x1: 'from', x2: 'to', fill: 'colour', title: 'label', rx: 1.5 })];
  const size = { width: 940, height: 76, marginLeft: 50, marginTop: 6, marginBottom: 20 };
  const x = { domain: [0, span * 1.005], grid: true, ticks: 6, tickFormat: duration, tickSize: 0 };
  const y = { domain: ['Tools', 'Agents', 'Hooks'], tickSize: 0, padding: 0.3 };
  return String(Plot.plot({ ...SHARED, document, ...size, x, y, marks }));
}
