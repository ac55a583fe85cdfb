/**
 * `npx tsx tests/bench/relevance.ts FOLDER [TRANSCRIPTS]` measures skill hints and recall. FOLDER holds skills.json
 * (`name`, `description`, `collection`) and cases.json (`prompt`, `collection`, and `skill`, null if off topic).
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import * as z from 'zod/mini';
import hints from '../../hooks/skill-activation-prompt.ts';
import { withMemory } from '../../lib/features/memory/database.ts';
import { recall } from '../../lib/features/memory/recall.ts';
import { learn } from '../../lib/features/memory/store.ts';
import { stepsOf } from '../../lib/features/transcript/steps.ts';
import { termsOf } from '../../lib/features/words/terms.ts';
import { readRecords } from '../../lib/files/records.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { filesUnder, makeProject, tempFolder } from '../support/project.ts';

const [folder, transcripts] = process.argv.slice(2);
const [skills, cases] = ['skills', 'cases'].map((name) =>
  JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8')),
);
const steps = (transcripts ? filesUnder(transcripts) : []).flatMap((file) =>
  [...readRecords(file)].flatMap((record) => stepsOf(record, [])),
);
const ordinary = [
  ...new Set(
    steps
      .filter(({ kind, inSubagent, text }) => kind === 'prompt' && !inSubagent && text[0] !== '/')
      .map(({ text }) => text),
  ),
];
process.env.CLAUDE_CONFIG_DIR = tempFolder();

let serial = 0;
console.log('| Collection | Skills | Holds the labelled skill | Off topic | Ordinary prompts |');
for (const collection of new Set(skills.map((skill) => skill.collection))) {
  const own = skills.filter((skill) => skill.collection === collection);
  const pages = own.map(({ name, description }) => [
    `.claude/skills/${name}/SKILL.md`,
    `---\ndescription: ${JSON.stringify(description)}\n---\n`,
  ]);
  const project = openProject(makeProject({ git: false, files: Object.fromEntries(pages) }).root);
  const share = async (prompts, isHit) => {
    let hits = 0;
    for (const each of prompts) {
      const context = {
        project,
        session: openSession(project, `s${++serial}`),
        options: z.parse(z.object(hints.options), {}),
      };
      if (isHit((await hints.UserPromptSubmit(each, context))?.render(9000) ?? '', each)) hits++;
    }
    return `${((100 * hits) / prompts.length).toFixed(1)}% of ${prompts.length}`;
  };
  const labelled = await share(
    cases.filter((each) => each.collection === collection),
    (hint, { skill }) => hint.includes(`the ${skill} skill`),
  );
  const offTopic = await share(
    cases.filter(({ skill }) => !skill),
    Boolean,
  );
  console.log(
    `| ${collection} | ${own.length} | ${labelled} | ${offTopic} | ${await share(
      ordinary.map((prompt) => ({ prompt })),
      Boolean,
    )} |`,
  );
}

// Recall: every description is a learning, and each labelled prompt asks for its own.
const texts = skills.map(({ name, description }) => `${name}: ${description}`);
const project = openProject(makeProject({ git: false }).root);
const learned = await learn(
  project,
  texts.map((text) => ({ text, kind: 'convention', origin: 'request', evidence: '' })),
);
const baseline = new Database(':memory:');
baseline.exec("CREATE VIRTUAL TABLE docs USING fts5(text, tokenize='porter unicode61')");
const withoutStopWords = (text) => (text.match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => termsOf(word).length);
for (const [index, text] of texts.entries())
  baseline.prepare('INSERT INTO docs (rowid, text) VALUES (?, ?)').run([index, withoutStopWords(text).join(' ')]);

const rankers = {
  'BM25 (FTS5, Porter stems, the same stop words)': (query) =>
    baseline
      .prepare('SELECT rowid FROM docs WHERE docs MATCH ? ORDER BY rank LIMIT 10')
      .all([[...new Set(withoutStopWords(query))].map((word) => `"${word}"`).join(' OR ') || 'x'])
      .map(({ rowid }) => rowid),
  '`recall`': (query) =>
    withMemory(project, (memory) =>
      recall(memory, query, 10).map(({ id }) => learned.findIndex((each) => each.id === id)),
    ),
};
console.log('\n| Ranking | First | In the top 3 | MRR@10 |');
for (const [name, rank] of Object.entries(rankers)) {
  const places = [];
  for (const { prompt, skill, collection } of cases.filter((each) => each.skill)) {
    places.push(
      (await rank(prompt)).indexOf(skills.findIndex((each) => each.name === skill && each.collection === collection)) +
        1 || Infinity,
    );
  }
  const mean = (valueOfPlace) =>
    (places.reduce((sum, place) => sum + valueOfPlace(place), 0) / places.length).toFixed(3);
  console.log(
    `| ${name} | ${mean((place) => place === 1)} | ${mean((place) => place <= 3)} | ${mean((place) => 1 / place)} |`,
  );
}
