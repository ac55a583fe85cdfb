/**
 * `npx tsx tests/bench/relevance.ts FOLDER [TRANSCRIPTS...]` measures skill hints and search. FOLDER holds skills.json
 * (`name`, `description`, `collection`) and cases.json (`prompt`, `collection`, and `skill`, null if off topic).
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import hints from '../../hooks/skill-activation-prompt.ts';
import { withMemory } from '../../lib/features/memory/database.ts';
import { search } from '../../lib/features/memory/recall.ts';
import { learn } from '../../lib/features/memory/store.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { makeProject, tempFolder } from '../support/project.ts';
import { sessionsIn } from './sessions.ts';

const [folder, ...transcripts] = process.argv.slice(2);
const [skills, cases] = ['skills', 'cases'].map((name) =>
  JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8')),
);
const isOrdinary = ({ kind, inSubagent, text }) => kind === 'prompt' && !inSubagent && text[0] !== '/';
const promptsOf = (some) =>
  [...new Set(some.flatMap(({ steps }) => steps.filter(isOrdinary).map(({ text }) => text)))].map((prompt) => ({
    prompt,
  }));
const teams = transcripts.map((each) => promptsOf(sessionsIn(each)));
process.env.CLAUDE_CONFIG_DIR = tempFolder();

let serial = 0;
console.log(`| Collection | Skills | Hinted | Right | Off topic | ${transcripts.join(' | ')} |`);
for (const collection of new Set(skills.map((skill) => skill.collection))) {
  const own = skills.filter((skill) => skill.collection === collection);
  const pages = own.map(({ name, description }) => [
    `.claude/skills/${name}/SKILL.md`,
    `---\ndescription: ${JSON.stringify(description)}\n---\n`,
  ]);
  const project = openProject(makeProject({ git: false, files: Object.fromEntries(pages) }).root);
  const hinted = async (prompts) => {
    const options = z.parse(z.object(hints.options), {});
    const all = [];
    for (const each of prompts) {
      const answer = await hints.UserPromptSubmit(each, {
        project,
        session: openSession(project, `s${++serial}`),
        options,
      });
      if (answer) all.push({ ...each, hint: answer.render(9000) });
    }
    return all;
  };
  const share = (some, all) => `${((100 * some.length) / all.length).toFixed(1)}% of ${all.length}`;
  const labelled = cases.filter((each) => each.collection === collection);
  const given = await hinted(labelled);
  const right = given.filter(({ hint, skill }) => hint.includes(`the ${skill} skill`));
  const cells = [share(given, labelled), share(right, given)];
  for (const prompts of [cases.filter(({ skill }) => !skill), ...teams])
    cells.push(share(await hinted(prompts), prompts));
  console.log(`| ${collection} | ${own.length} | ${cells.join(' | ')} |`);
}

// Search: every description is a learning, and each labelled prompt asks for its own.
const project = openProject(makeProject({ git: false }).root);
const learned = await learn(
  project,
  skills.map(({ name, description }) => ({
    text: `${name}: ${description}`,
    kind: 'convention',
    origin: 'request',
    evidence: '',
  })),
);
const places = [];
for (const { prompt, skill, collection } of cases.filter((each) => each.skill)) {
  const wanted = learned[skills.findIndex((each) => each.name === skill && each.collection === collection)];
  const found = await withMemory(project, (memory) => search(memory, prompt, 10));
  places.push(found.findIndex(({ id }) => id === wanted.id) + 1 || Infinity);
}
const mean = (valueOfPlace) => (places.reduce((sum, place) => sum + valueOfPlace(place), 0) / places.length).toFixed(3);
console.log(
  `\nSearch: first ${mean((place) => place === 1)}, in the top 3 ${mean((place) => place <= 3)}, MRR@10 ${mean((place) => 1 / place)}`,
);
