/** Pushing 1,000 sessions and 1,000,000 entries to a PostgreSQL on loopback, and reporting from it. */
import assert from 'node:assert/strict';
import { sessionLog } from '../support/logs.ts';
import { lacksPostgres, startPostgres } from '../support/postgres.ts';
import { CLI, makeProject } from '../support/project.ts';
import { report, timed, weighed } from './measure.ts';

async function measure() {
  const project = makeProject();
  for (let n = 0; n < 1000; n++) {
    const log = sessionLog(`s${n}`, { calls: 995, lane: n % 2 ? 'model_a' : 'model_b', start: n * 1e7 });
    project.write(`.claude/logs/session_s${n}.jsonl`, log);
  }
  const server = await startPostgres();
  const { url } = await server.newDatabase();

  const first = weighed(project, [CLI, 'push', url]);
  assert.match(first.stdout, /Pushed 1,000,000 entries/);
  report('A push of 1,000,000 entries: time', first.milliseconds / 1000, ' s', 60);
  report('A push of 1,000,000 entries: memory', first.megabytes, ' MB', 300);

  const summed = timed(project, [CLI, 'report', url]);
  assert.match(summed.stdout, /500 of 500/);
  report('A report of them from the database', summed.milliseconds / 1000, ' s', 5);

  const again = timed(project, [CLI, 'push', url]);
  assert.match(again.stdout, /Pushed 0 entries/);
  report('The next push, with nothing new', again.milliseconds / 1000, ' s');
  await server.stop();
}

if (lacksPostgres) console.log(`Skipped: ${lacksPostgres}`);
else await measure();
