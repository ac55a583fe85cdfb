import { Command } from 'commander';
import { readRecords } from '../lib/files/records.ts';
import { openProject } from '../lib/project.ts';
import { asNumber, asText, type Fields } from '../lib/values.ts';
import { listLogs } from './support/cli/logs.ts';
import { print, printJson, printTable } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

const CHARS_PER_TOKEN = 4;

export default new Command('stats')
  .description('show how often each hook fired, its time, what it added to the context and its net saving')
  .option('--json', 'print JSON')
  .action(({ json }: { json?: boolean }) => {
    const hooks = tally().map((row) => {
      const net_chars = row.avoided_chars - row.injected_chars - row.charged_chars;
      return { ...row, net_chars, net_tokens_estimate: Math.round(net_chars / CHARS_PER_TOKEN) };
    });
    if (json) return printJson(hooks);
    if (hooks.length === 0) return print('No hook has fired yet.');
    const figures = hooks.map(({ hook, ...counts }) => Object.values(counts));
    const totals = (figures[0] ?? []).map((_, column) => figures.reduce((sum, row) => sum + (row[column] ?? 0), 0));
    printTable([
      ['HOOK', 'FIRED', 'FAILED', 'MS', 'INJECTED', 'AVOIDED', 'READ AFTER', 'NET SAVING', '≈ TOKENS'],
      ...[...figures, totals].map((row, index) => [
        hooks[index]?.hook ?? 'total',
        ...row.map((value) => value.toLocaleString('en')),
      ]),
    ]);
    print(
      '',
      `Sizes are characters: net saving = avoided − injected − read after. Tokens are estimates, at ${CHARS_PER_TOKEN} characters each.`,
    );
  });

interface Row {
  hook: string;
  fired: number;
  failed: number;
  duration_ms: number;
  injected_chars: number;
  avoided_chars: number;
  charged_chars: number;
}

function tally(): Row[] {
  const rows = new Map<string, Row>();
  for (const { file } of listLogs(openProject(findRoot()))) {
    for (const entry of readRecords(file)) {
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
  return { hook, fired: 0, failed: 0, duration_ms: 0, injected_chars: 0, avoided_chars: 0, charged_chars: 0 };
}

function count(row: Row, { type, action, chars, duration_ms, avoided_chars }: Fields): void {
  // The model never sees a notice.
  const seenChars = action === 'notice' ? 0 : asNumber(chars);
  if (type === 'charge') {
    row.charged_chars += seenChars;
  } else {
    row.injected_chars += seenChars;
    if (action === 'fail') row.failed++;
    else row.fired++;
  }
  row.duration_ms += asNumber(duration_ms);
  row.avoided_chars += asNumber(avoided_chars);
}
