/** An import of 300 MB of transcripts, and a search of 5,000 sessions. */
import assert from 'node:assert/strict';
import { rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { installedProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';
import { median, report, timed, weighed } from './measure.ts';

const COMMAND = '.claude/hookline/bin/hookline.mjs';

let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
/** The words have the frequencies of a natural language: the nth most common comes 1/n as often as the first. */
const wordAt = (rank) => `w${rank.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}o`;
const prose = (words) => Array.from({ length: words }, () => wordAt(Math.floor(50_000 ** random()))).join(' ');

function measureImport() {
  const project = installedProject();
  const source = 'export const total = (items: Item[]) => items.reduce((sum, { price }) => sum + price, 0); // “é”\n';
  const read = source.repeat(60);
  let sessions = 0;
  for (let bytes = 0; bytes < 300e6; sessions++) {
    const session = transcript(project, `s${sessions}`);
    for (let turn = 0; turn < 8; turn++) {
      session.prompt(prose(40));
      for (let step = 0; step < 3; step++) {
        session.tool('Read', { file_path: project.at('cart.ts') }, read, { details: { file: { content: read } } });
        session.reply(prose(20)).edit(`src/${prose(1)}.ts`);
        session.pass(`git diff --stat -- ${prose(1)} | head`, source.repeat(5));
      }
      session.fail(`npm test -- ${prose(1)}`, `TypeError: ${prose(8)}\n${source.repeat(20)}`).reply(prose(150));
    }
    bytes += statSync(session.file).size;
  }
  const folder = dirname(project.transcriptOf());
  const { milliseconds, megabytes, stdout } = weighed(project, [COMMAND, 'import', folder], '', /^\[#+\] \S+\n$/);
  assert.match(stdout, new RegExp(`Archived ${sessions} sessions`));
  report('hookline import, 300 MB: time', milliseconds / 1000, ' s', 30, `${sessions} sessions`);
  report('hookline import, 300 MB: memory', megabytes, ' MB', 300);
  rmSync(folder, { recursive: true });
}

function measureSearch() {
  const project = installedProject();
  const at = new Date().toISOString();
  for (let session = 0; session < 5000; session++) {
    const texts = Array.from({ length: 30 }, (_, turn) => prose(turn % 2 ? 80 : 20));
    if (session === 1234) texts[7] += ' The ferret parser hates tabs.';
    const entries = texts.map((text, key) => ({ v: 1, key, at, kind: key % 2 ? 'reply' : 'prompt', text }));
    const lines = entries.map((entry) => `${JSON.stringify(entry)}\n`);
    project.write(`.claude/state/hookline/history/s${session}.jsonl`, lines.join(''));
  }
  const rebuild = weighed(project, [COMMAND, 'history', 'ferret']);
  report(
    'Rebuilding the index of 5,000 sessions',
    rebuild.milliseconds / 1000,
    ' s',
    undefined,
    `${rebuild.megabytes | 0} MB`,
  );

  const common = [3, 10, 30, 60, 100, 300, 600, 1000, 3000].map(wordAt).join(' ');
  const empty = project.write('../empty.cjs', '');
  for (const [label, query] of [
    ['two rare words', 'ferret parser'],
    ['a question of 12 terms', `Why does the ferret parser hate ${common}?`],
  ]) {
    const bare = [];
    const ours = [];
    for (let round = 0; round < 21; round++) {
      bare.push(timed(project, [empty]).milliseconds);
      const run = timed(project, [COMMAND, 'history', query]);
      assert.match(run.stdout, /^s1234 .*hates tabs/s);
      ours.push(run.milliseconds);
    }
    const note = `${median(ours).toFixed(1)} ms, bare ${median(bare).toFixed(1)} ms`;
    report(`hookline history, 5,000 sessions, ${label}`, median(ours) / median(bare), '×', 8, note);
  }
}

measureImport();
measureSearch();
