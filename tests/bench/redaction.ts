/**
 * `npx tsx tests/bench/redaction.ts [--show] [PATH...]` prints the share of made-up secrets that is masked, and the
 * share of lines that is changed in each folder or file. Of a transcript, the user's prompts and the plans count; of a
 * folder, its transcripts and its source files other than tests. `--show` lists the rows and lines in question.
 */
import { readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { parseArgs } from 'node:util';
import { leaks, readTable } from '../../fixtures/secrets/tables.ts';
import { stepsOf } from '../../lib/clients/claude-code/transcript.ts';
import { redact } from '../../lib/redact.ts';
import { filesUnder, readJsonl } from '../support/project.ts';

const SOURCE = /\.(?:[cm]?[jt]sx?|py|go|rb|rs|java|kt|cs|php|c|cpp|h|jsonl)$/;
const TEST = /(?:^|[/_.])(?:tests?|specs?|testdata|node_modules)[/_.]/;

const { values: flags, positionals } = parseArgs({ options: { show: { type: 'boolean' } }, allowPositionals: true });

function report(title, failures, summary) {
  console.log(`${title}: ${summary}`);
  if (flags.show) for (const line of failures) console.log(`    ${JSON.stringify(line.trim().slice(0, 200))}`);
}

function measureSecrets(table) {
  const rows = readTable(table);
  for (const family of [...new Set(rows.map((row) => row.family)), undefined]) {
    const chosen = rows.filter((row) => !family || row.family === family);
    const leaked = chosen.filter((row) => leaks(row, redact(row.text)));
    const masked = chosen.length - leaked.length;
    const summary = `${masked} of ${chosen.length} masked (${((100 * masked) / chosen.length).toFixed(1)}%)`;
    report(family ? `  ${family}` : table, family ? leaked.map((row) => redact(row.text)) : [], summary);
  }
}

function promptsAndPlans(file) {
  const steps = readJsonl(file).flatMap((record) => stepsOf(record, []));
  return steps.flatMap((step) => {
    if (step.kind === 'prompt') return step.text;
    const isPlan = step.kind === 'call' && step.call.name === 'ExitPlanMode';
    return isPlan ? (step.call.input.plan ?? []) : [];
  });
}

function textsAt(path) {
  const isWanted = (file) => SOURCE.test(file) && !TEST.test(relative(path, file));
  const files = statSync(path).isFile() ? [path] : filesUnder(path).filter(isWanted);
  return files.flatMap((file) => (file.endsWith('.jsonl') ? promptsAndPlans(file) : readFileSync(file, 'utf8')));
}

/** Each text is redacted whole, as it is in use. Blank lines do not count. */
function measureChanges(title, texts) {
  let total = 0;
  const changed = [];
  for (const text of texts) {
    const kept = new Set(redact(text).split('\n'));
    const lines = text.split('\n').filter((line) => line.trim() !== '');
    total += lines.length;
    changed.push(...lines.filter((line) => !kept.has(line)));
  }
  const rate = ((1000 * changed.length) / total).toFixed(2);
  report(title, changed, `${changed.length} of ${total} lines changed (${rate} in 1,000)`);
}

measureSecrets('labelled.txt');
measureSecrets('rare.txt');
measureChanges(
  'innocent.txt',
  readTable('innocent.txt').map((row) => row.text),
);
for (const path of positionals) measureChanges(path, textsAt(path));
