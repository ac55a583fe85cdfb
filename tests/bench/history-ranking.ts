/**
 * `npx tsx tests/bench/history-ranking.ts TRANSCRIPTS [QUESTIONS]` measures how `history` ranks sessions. Each line of
 * QUESTIONS has a part of the right session's id, a tab and a question.
 */
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { rank } from '../../bin/support/history/rank.ts';
import { withHistory } from '../../lib/features/history/index.ts';
import { openProject } from '../../lib/project.ts';
import { makeProject } from '../support/project.ts';

const [transcripts, file = new URL('history-questions.tsv', import.meta.url)] = process.argv.slice(2);
const questions = readFileSync(file, 'utf8')
  .trim()
  .split(/\r?\n/)
  .map((line) => line.split('\t'));
const project = makeProject();
project.cli('import', resolve(transcripts));

const rankings = await withHistory(openProject(project.root), (database) =>
  questions.map(([, question]) => rank(database, question, 100).sessions),
);
const SCORES = {
  'session and passage': ({ score }) => score,
  'session alone': ({ score, passages }) => score - passages[0].score,
  'passage alone': ({ passages }) => passages[0].score,
};
for (const [name, scoreOf] of Object.entries(SCORES)) {
  const places = rankings.map((sessions, index) =>
    sessions.toSorted((a, b) => scoreOf(b) - scoreOf(a)).findIndex(({ id }) => id.includes(questions[index][0])),
  );
  const within = (count) => places.filter((place) => place >= 0 && place < count).length;
  console.log(`${name.padEnd(20)} first: ${within(1)}, in the top five: ${within(5)}, of ${questions.length}`);
}
