/** PreCompact and SessionEnd on transcripts that no hook has seen. */
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { installedProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';
import { report, weighed } from './measure.ts';

const project = installedProject();

// One turn of work, with records of about 2 KB on average.
const source =
  'export function total(items: Item[]): number { return items.reduce((sum, { price }) => sum + price, 0); } // “é”\n';
const turn = transcript(project, 'turn').prompt('Fix the total of cart NUMBER');
for (let step = 0; step < 4; step++) {
  turn.tool('Read', { file_path: project.at('cart.ts') }, source.repeat(60), {
    details: { file: { content: source.repeat(60) } },
  });
  turn.edit(`src/cart${step}.ts`).pass('git diff --stat', source.repeat(5));
}
turn
  .fail('npm test -- cartNUMBER', `TypeError: price of cart NUMBER is undefined\n${source.repeat(20)}`)
  .edit('src/cart0.ts')
  .pass('npm test -- cartNUMBER');
const lines = readFileSync(turn.file, 'utf8');

for (const megabytes of [100, 1000]) {
  const { file } = transcript(project, 'big').prompt('The goal');
  for (let n = 0; n * lines.length < megabytes * 1e6; n++) {
    appendFileSync(file, lines.replaceAll('NUMBER', String(n)).replace(/"(msg|toolu)_/g, `$&${n}_`));
  }
  for (const event of ['PreCompact', 'SessionEnd']) {
    const session_id = `${event}${megabytes}`;
    const run = weighed(
      project,
      project.launchArgs(event),
      JSON.stringify(project.event(event, { session_id, transcript_path: file })),
    );
    assert.match(project.read(`.claude/state/hookline/handoffs/${session_id}.json`), /The goal/);
    if (megabytes === 100) report(`${event}, unseen 100 MB transcript`, run.milliseconds / 1000, ' s', 1.5);
    else
      report(
        `${event}, unseen 1 GB transcript`,
        run.megabytes,
        ' MB',
        200,
        `${(run.milliseconds / 1000).toFixed(1)} s`,
      );
  }
  rmSync(file);
}
