/** Outlines, structural search and the knowledge tree, each as a whole process. */
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { installedProject } from '../support/project.ts';
import { longSource } from '../support/sources.ts';
import { transcript } from '../support/transcript.ts';
import { median, report, reportEvent, timed } from './measure.ts';

const project = installedProject({ files: { 'big.ts': longSource(1000), 'package.json': {} } });

await reportEvent(project, 'A cold outline of 1,000 lines', 3, {
  event: 'PostToolUse',
  fields: (round) => {
    const session_id = `read${round}`;
    transcript(project, session_id).prompt('Fix step7');
    const tool_response = { type: 'text', file: { content: project.read('big.ts') } };
    return { session_id, tool_name: 'Read', tool_input: { file_path: project.at('big.ts') }, tool_response };
  },
  expect: /step49.*Lines 141-160/,
  withTsx: false,
});

function addFiles(from, to, contents) {
  for (let n = from; n < to; n++) project.write(`src/area${n % 30}/part${n % 900}/file${n}.ts`, contents(n));
  project.git('add', '-A');
}

function medianSeconds(event, fields, expect, before = () => {}) {
  const times = [0, 1, 2, 3, 4].map((round) => {
    before();
    const run = timed(
      project,
      project.launchArgs(event),
      JSON.stringify(project.event(event, { ...fields, session_id: `${event}${round}` })),
    );
    assert.match(run.stdout, expect);
    return run.milliseconds;
  });
  return median(times) / 1000;
}

const hundredLines = longSource(100);
addFiles(0, 10_000, (n) => hundredLines.replaceAll('step', `of${n}step`) + (n % 500 ? '' : 'of777step2(1);\n'));
const search = { tool_name: 'Bash', tool_input: { command: 'grep -rn "function of777step2" src' } };
const stdout = execSync(search.tool_input.command, { cwd: project.root, encoding: 'utf8' });
const added = medianSeconds('PostToolUse', { ...search, tool_response: { stdout } }, /is defined at/);
report('A definition added to a search of 10,000 files', added, ' s', 1);
project.options({ 'smart-search-router': { mode: 'deny' } });
project.cli('enable', 'smart-search-router');
report('The same search, answered before it runs', medianSeconds('PreToolUse', search, /file777/), ' s', 1);

addFiles(10_000, 100_000, () => '');
const dropTree = () => rmSync(project.at('.claude/state/cache/hookline/tree.json'), { force: true });
report(
  'SessionStart that builds the tree of 100,000 files',
  medianSeconds('SessionStart', {}, /100002 files/, dropTree),
  ' s',
  2,
);
