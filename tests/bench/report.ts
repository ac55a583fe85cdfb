/** A report over 1,000 sessions and 1,000,000 entries. */
import assert from 'node:assert/strict';
import { sessionLog } from '../support/logs.ts';
import { CLI, makeProject } from '../support/project.ts';
import { report, weighed } from './measure.ts';

const project = makeProject();
for (let n = 0; n < 1000; n++)
  project.write(
    `.claude/logs/session_s${n}.jsonl`,
    sessionLog(`s${n}`, { calls: 995, lane: n % 2 ? 'model_a' : 'model_b', start: n * 1e7 }),
  );

for (const [format, flags] of [
  ['table', []],
  ['HTML', ['--html', 'report.html']],
]) {
  const { milliseconds, megabytes, stdout } = weighed(project, [CLI, 'report', ...flags]);
  assert.match(flags.length ? project.read('report.html') : stdout, /500 of 500/);
  report(`A report of 1,000,000 entries as ${format}: time`, milliseconds / 1000, ' s', 10);
  report(`A report of 1,000,000 entries as ${format}: memory`, megabytes, ' MB', 300);
}
