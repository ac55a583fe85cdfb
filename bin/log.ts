import { Command } from 'commander';
import { loadRecords, newCursor } from '../lib/files/records.ts';
import { LOG_FORMAT } from '../lib/session.ts';
import { oneLine, plural } from '../lib/text.ts';
import { asFields, asList, asNumber, asText, type Fields } from '../lib/values.ts';
import { findLog } from './support/cli/logs.ts';
import { localTime, print, printJson, printTable } from './support/cli/print.ts';
import { currentProject } from './support/install/target.ts';

export default new Command('log')
  .description("show a session's timeline, with the hooks that fired and why")
  .argument('[id]', 'the start of a session id; the latest by default')
  .action((prefix: string | undefined, { json }: { json?: boolean }) => {
    const { id, file } = findLog(currentProject(), prefix);
    const cursor = newCursor();
    const entries = [...loadRecords(file, LOG_FORMAT, cursor)];
    if (json) return printJson(entries);
    const [first = {}] = entries;
    const lane = words(first.model_lane && `lane ${first.model_lane}`, first.model_name, first.task_id);
    print(`Session ${id}, started ${localTime(asText(first.timestamp))}${lane && ` (${lane})`}`, '');
    printTable(entries.map((entry) => [localTime(asText(entry.timestamp)).slice(-8), ...describe(entry)]));
    if (cursor.damaged) print('', `Skipped ${plural(cursor.damaged, 'damaged line')}.`);
  });

const words = (...parts: unknown[]): string => parts.filter(Boolean).join(', ');

function describe(entry: Fields): [string, string] {
  const summary = oneLine(asText(entry.summary), 160);
  switch (entry.type) {
    case 'session_start': {
      const { branch, base_commit } = asFields(entry.git_metadata);
      return ['start', words(entry.source, branch && `${branch} at ${asText(base_commit).slice(0, 7) || 'no commit'}`)];
    }
    case 'tool_use': {
      const notes = words(
        entry.ok === false && 'FAILED',
        entry.duration_ms && `${entry.duration_ms} ms`,
        entry.agent_id && `in ${entry.agent_type}`,
      );
      return [asText(entry.tool_name), `${summary}${notes && ` (${notes})`}`];
    }
    case 'hook':
      return [`hook ${entry.action}`, `${entry.hook} at ${entry.event}: ${summary}`];
    case 'charge':
      return ['read after', `${summary} (${entry.chars} characters, charged to ${entry.hook})`];
    case 'ralph_verdict':
      return ['ralph', `${entry.task} ${asText(entry.verdict).replace('_', ' ')}: ${summary}`];
    case 'session_outcome':
      return [
        'outcome',
        `${entry.outcome} (${entry.corrected ? 'set by the user' : evidenceOf(entry) || 'no evidence'})`,
      ];
    case 'experiment_run':
      return [
        'experiment',
        words(
          `repeat ${entry.repeat}`,
          entry.check_passed !== null && `the check ${entry.check_passed ? 'passed' : 'failed'}`,
        ),
      ];
    case 'session_end':
      return ['end', asText(entry.reason)];
    default:
      return [asText(entry.type), summary || asText(entry.trigger)];
  }
}

function evidenceOf({ evidence, usage }: Fields): string {
  const { last_check, open_tasks, commits, files_changed } = asFields(evidence);
  const { command, ok } = asFields(last_check);
  const count = (list: unknown, noun: string): string => (asList(list).length ? plural(asList(list).length, noun) : '');
  const tokens = Object.values(asFields(usage)).reduce((sum: number, value) => sum + asNumber(value), 0);
  return words(
    command && `\`${oneLine(asText(command), 60)}\` ${ok ? 'passed' : 'failed'}`,
    count(open_tasks, 'open task'),
    count(commits, 'commit'),
    count(files_changed, 'changed file'),
    usage ? `${tokens.toLocaleString('en')} tokens` : '',
  );
}
