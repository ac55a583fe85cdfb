import { Command } from 'commander';
import { loadRecords } from '../lib/files/records.ts';
import { openProject } from '../lib/project.ts';
import { LOG_FORMAT } from '../lib/session.ts';
import { asNumber, asText, type Fields } from '../lib/values.ts';
import { listLogs } from './support/cli/logs.ts';
import { print, printJson, printTable } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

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
  `Tokens are estimates: net at ${CHARS_PER_TOKEN} characters each, less ${TOKENS_PER_TURN.toLocaleString('en')} for each extra turn.`,
  `That assumes a cached context of ${TYPICAL.contextTokens.toLocaleString('en')} tokens and ${TYPICAL.laterTurns} later turns, with cache reads at ${PRICE.cacheRead}, cache writes at ${PRICE.cacheWrite} and output at ${PRICE.output} times the price of input.`,
];

export default new Command('stats')
  .description('show how often each hook fired, its time, what it added to the context and its net saving')
  .option('--json', 'print JSON')
  .action(({ json }: { json?: boolean }) => {
    const hooks = tally().map((row) => {
      const net_chars = row.avoided_chars - row.injected_chars - row.charged_chars;
      const { extra_turns, ...sizes } = row;
      const net_tokens_estimate = Math.round(net_chars / CHARS_PER_TOKEN) - extra_turns * TOKENS_PER_TURN;
      return { ...sizes, net_chars, extra_turns, net_tokens_estimate };
    });
    if (json) return printJson(hooks);
    if (hooks.length === 0) return print('No hook has fired yet.');
    const figures = hooks.map(({ hook, ...counts }) => Object.values(counts));
    const totals = (figures[0] ?? []).map((_, column) => figures.reduce((sum, row) => sum + (row[column] ?? 0), 0));
    printTable([
      ['HOOK', 'FIRED', 'FAILED', 'MS', 'INJECTED', 'AVOIDED', 'READ AFTER', 'NET', 'EXTRA TURNS', '≈ TOKENS SAVED'],
      ...[...figures, totals].map((row, index) => [
        hooks[index]?.hook ?? 'total',
        ...row.map((value) => value.toLocaleString('en')),
      ]),
    ]);
    print('', ...ASSUMPTIONS);
  });

interface Row {
  hook: string;
  fired: number;
  failed: number;
  duration_ms: number;
  injected_chars: number;
  avoided_chars: number;
  charged_chars: number;
  extra_turns: number;
}

function tally(): Row[] {
  const rows = new Map<string, Row>();
  for (const { file } of listLogs(openProject(findRoot()))) {
    for (const entry of loadRecords(file, LOG_FORMAT)) {
      if (entry.type !== 'hook' && entry.type !== 'charge') continue;
      const hook = asText(entry.hook);
      const row = rows.get(hook) ?? emptyRow(hook);
      rows.set(hook, row);
      count(row, entry);
    }
  }
  return [...rows.values()].sort((a, b) => a.hook.localeCompare(b.hook));
}

function emptyRow(hook: string): Row {
  return {
    hook,
    fired: 0,
    failed: 0,
    duration_ms: 0,
    injected_chars: 0,
    avoided_chars: 0,
    charged_chars: 0,
    extra_turns: 0,
  };
}

function count(row: Row, { type, action, chars, duration_ms, avoided_chars, extra_turn }: Fields): void {
  // The model never sees a notice.
  const seenChars = action === 'notice' ? 0 : asNumber(chars);
  if (type === 'charge') {
    row.charged_chars += seenChars;
    if (extra_turn !== false) row.extra_turns++;
  } else {
    row.injected_chars += seenChars;
    if (action === 'fail') row.failed++;
    else row.fired++;
  }
  row.duration_ms += asNumber(duration_ms);
  row.avoided_chars += asNumber(avoided_chars);
}
