import { Command } from 'commander';
import { loadRecords } from '../lib/files/records.ts';
import { openProject } from '../lib/project.ts';
import { LOG_FORMAT } from '../lib/session.ts';
import { asNumber, asText, type Fields } from '../lib/values.ts';
import { listLogs } from './support/cli/logs.ts';
import { print, printJson, printTable } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';
import { sum } from './support/report/statistics.ts';
import { count } from './support/report/units.ts';

const CHARS_PER_TOKEN = 4;

/** Medians at a Read in real sessions, and prices as multiples of that of an input token. */
const TYPICAL = { contextTokens: 90_000, laterTurns: 37, outputTokens: 100 };
const PRICE = { cacheRead: 0.1, cacheWrite: 1.25, output: 5 };

/** A token of a result is cached once and read in every later turn. A turn reads the whole context, and writes a call. */
const COST_OF_TOKEN = PRICE.cacheWrite + PRICE.cacheRead * TYPICAL.laterTurns;
const COST_OF_TURN = PRICE.cacheRead * TYPICAL.contextTokens + PRICE.output * TYPICAL.outputTokens;
const TOKENS_PER_TURN = Math.round(COST_OF_TURN / COST_OF_TOKEN / 100) * 100;

const ASSUMPTIONS = [
  'Sizes are characters: net = avoided − injected − read after. Each read after an answer is taken for an extra turn.',
  `Tokens are estimates: net at ${CHARS_PER_TOKEN} characters each, less ${count(TOKENS_PER_TURN)} for each extra turn.`,
  `That assumes a cached context of ${count(TYPICAL.contextTokens)} tokens and ${TYPICAL.laterTurns} later turns, with cache reads at ${PRICE.cacheRead}, cache writes at ${PRICE.cacheWrite} and output at ${PRICE.output} times the price of input.`,
];

const NO_COUNTS = {
  fired: 0,
  failed: 0,
  duration_ms: 0,
  injected_chars: 0,
  avoided_chars: 0,
  charged_chars: 0,
  extra_turns: 0,
};
type Counts = typeof NO_COUNTS;

export default new Command('stats')
  .description('show how often each hook fired, its time, what it added to the context and its net saving')
  .option('--json', 'print JSON')
  .action(({ json }: { json?: boolean }) => {
    const byHook = new Map<string, Counts>();
    for (const { file } of listLogs(openProject(findRoot()))) {
      for (const entry of loadRecords(file, LOG_FORMAT)) {
        const hook = asText(entry.hook);
        if (entry.type === 'hook' || entry.type === 'charge') byHook.set(hook, add(entry, byHook.get(hook)));
      }
    }
    const hooks = [...byHook].sort(([a], [b]) => a.localeCompare(b)).map(([hook, counts]) => rowOf(hook, counts));
    if (json) return printJson(hooks);
    if (hooks.length === 0) return print('No hook has fired yet.');
    const figures = hooks.map(({ hook, ...counts }) => Object.values(counts));
    const totals = (figures[0] ?? []).map((_, column) => sum(figures.map((row) => row[column] ?? 0)));
    printTable([
      ['HOOK', 'FIRED', 'FAILED', 'MS', 'INJECTED', 'AVOIDED', 'READ AFTER', 'NET', 'EXTRA TURNS', '≈ TOKENS SAVED'],
      ...[...figures, totals].map((row, index) => [hooks[index]?.hook ?? 'total', ...row.map(count)]),
    ]);
    print('', ...ASSUMPTIONS);
  });

function add(entry: Fields, counts: Counts = { ...NO_COUNTS }): Counts {
  const isCharge = entry.type === 'charge';
  // The model never sees a notice.
  if (entry.action !== 'notice') counts[isCharge ? 'charged_chars' : 'injected_chars'] += asNumber(entry.chars);
  if (!isCharge) counts[entry.action === 'fail' ? 'failed' : 'fired']++;
  else if (entry.extra_turn !== false) counts.extra_turns++;
  counts.duration_ms += asNumber(entry.duration_ms);
  counts.avoided_chars += asNumber(entry.avoided_chars);
  return counts;
}

function rowOf(hook: string, { extra_turns, ...counts }: Counts) {
  const net_chars = counts.avoided_chars - counts.injected_chars - counts.charged_chars;
  const net_tokens_estimate = Math.round(net_chars / CHARS_PER_TOKEN) - extra_turns * TOKENS_PER_TURN;
  return { hook, ...counts, net_chars, extra_turns, net_tokens_estimate };
}
