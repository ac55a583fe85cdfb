import { Command } from 'commander';
import { loadRecords } from '../lib/files/records.ts';
import { openProject } from '../lib/project.ts';
import { LOG_FORMAT } from '../lib/session.ts';
import { asNumber, asText, type Fields } from '../lib/values.ts';
import { listLogs } from './support/cli/logs.ts';
import { commandToRun, print, printJson, printTable, printWrapped } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';
import { addChars, NO_CHARS, netChars } from './support/report/savings.ts';
import { compact } from './support/report/units.ts';

const CHARS_PER_TOKEN = 4;
/** What an extra turn costs, in tokens of a tool's result. docs/measurements/accuracy.md gives its assumptions. */
const TOKENS_PER_TURN = 1900;

const ASSUMPTIONS = `RUNS counts a hook's answers. ADDED, CUT and AGAIN are characters: what it put in the context, what it kept out, and what the model then asked for again, in TURNS extra turns. Tokens are estimates of the net saving: CUT less ADDED and AGAIN, at ${CHARS_PER_TOKEN} characters each, less ${TOKENS_PER_TURN} for each extra turn. That assumes a cached context of 90,000 tokens.`;

const NO_COUNTS = { fired: 0, failed: 0, duration_ms: 0, ...NO_CHARS, extra_turns: 0 };
type Counts = typeof NO_COUNTS;

export default new Command('stats')
  .description('show how often each hook fired, its time, what it added to the context and its net saving')
  .action(({ json }: { json?: boolean }) => {
    const byHook = new Map<string, Counts>();
    const total = { ...NO_COUNTS };
    for (const { file } of listLogs(openProject(findRoot()))) {
      for (const entry of loadRecords(file, LOG_FORMAT)) {
        if (entry.type !== 'hook' && entry.type !== 'charge') continue;
        byHook.set(asText(entry.hook), add(entry, byHook.get(asText(entry.hook))));
        add(entry, total);
      }
    }
    const hooks = [...byHook].sort(([a], [b]) => a.localeCompare(b)).map(([hook, counts]) => rowOf(hook, counts));
    if (json) return printJson(hooks);
    if (hooks.length === 0) return print(`No hook has fired yet. Start a session, or run: ${commandToRun('doctor')}`);
    const rows = [...hooks, rowOf('total', total)].map(({ hook, net_chars, ...row }) => [
      hook,
      ...Object.values(row).map(compact),
    ]);
    printTable([['HOOK', 'RUNS', 'FAIL', 'MS', 'ADDED', 'CUT', 'AGAIN', 'TURNS', 'TOKENS'], ...rows]);
    print('');
    printWrapped(ASSUMPTIONS);
  });

function add(entry: Fields, counts: Counts = { ...NO_COUNTS }): Counts {
  addChars(counts, entry);
  if (entry.type === 'hook') counts[entry.action === 'fail' ? 'failed' : 'fired']++;
  else if (entry.extra_turn !== false) counts.extra_turns++;
  counts.duration_ms += asNumber(entry.duration_ms);
  return counts;
}

function rowOf(hook: string, counts: Counts) {
  const net_chars = netChars(counts);
  const net_tokens_estimate = Math.round(net_chars / CHARS_PER_TOKEN) - counts.extra_turns * TOKENS_PER_TURN;
  return { hook, ...counts, net_chars, net_tokens_estimate };
}
