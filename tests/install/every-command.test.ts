/** What all commands have in common. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import groups from '../../bin/commands.json' with { type: 'json' };
import { CLI, installedProject } from '../support/project.ts';
import { commands } from '../support/surface.ts';
import { transcript } from '../support/transcript.ts';

const NEXT_STEP = /hookline\.mjs [a-z]|Start Claude Code|\b[Tt]ry |\/ralph\b/;

/**
 * By command, in the order that they are run. `empty` are the arguments with which it has nothing to show, for a command
 * that can be in that state. `elsewhere` names what a command needs that this file does not set up.
 */
const TABLE = {
  init: { args: '--dry-run' },
  update: { args: '--dry-run' },
  diff: {},
  doctor: { empty: '' },
  list: {},
  add: { args: 'session-archive' },
  enable: { args: 'session-archive' },
  disable: { args: 'ralph-watchdog --local' },
  new: { args: 'hello' },
  run: { args: 'session-register' },
  replay: { args: '../events.jsonl' },
  stats: { empty: '' },
  remember: { args: 'tabs' },
  recall: { args: 'tabs', empty: 'tabs' },
  learnings: { empty: '' },
  share: { args: 'ID' },
  forget: { args: 'ID' },
  import: { args: 'TRANSCRIPT' },
  outline: { args: 'a.ts' },
  search: { args: 'add', empty: 'nothing' },
  grammars: {},
  tree: {},
  status: { empty: '' },
  history: { args: 'parser', empty: 'parser' },
  sessions: { empty: '' },
  log: { empty: '' },
  handoff: { args: 'show', empty: 'show' },
  outcome: { args: 'failed', empty: 'failed' },
  report: { empty: '' },
  push: { elsewhere: 'PostgreSQL' },
  ralph: { args: 'status', empty: 'status' },
  verify: { args: 'HEAD --check true' },
  roadmap: { args: 'init', empty: '' },
  experiment: { args: 'init ../trial --from . --task T1 --lane a=one --lane b=two' },
  remove: {},
};

const FILES = { 'a.ts': 'export function add() {}\n' };
const words = (text = '') => text.split(' ').filter(Boolean);

test('the table has every command', () => {
  assert.deepEqual(Object.keys(TABLE).sort(), Object.values(groups).flat().sort());
});

test('every command and subcommand takes --json', () => {
  const isGroup = (name) => commands.some((other) => other.name.startsWith(`${name} `));
  assert.deepEqual(
    commands.filter(({ name, flags }) => !isGroup(name) && !flags.includes('--json')),
    [],
  );
});

test('with nothing to show, a command says what to do next', async (t) => {
  const project = installedProject({ files: FILES });
  for (const [name, { empty }] of Object.entries(TABLE).filter(([, row]) => 'empty' in row)) {
    await t.test(name, () => {
      const { stdout, stderr } = project.node([CLI, name, ...words(empty)]);
      assert.match(stdout + stderr, NEXT_STEP);
    });
  }
});

test('under --json, a command prints JSON and nothing else', async (t) => {
  const project = installedProject({ files: FILES });
  project.commit('Install');
  project.fire('SessionStart');
  transcript(project).prompt('Fix the parser').edit('a.ts');
  project.fire('SessionEnd');
  const input = JSON.stringify(project.event('SessionStart'));
  project.write('../events.jsonl', input);
  const values = { TRANSCRIPT: project.transcriptOf() };

  for (const [name, { args }] of Object.entries(TABLE).filter(([, row]) => !row.elsewhere)) {
    await t.test(name, () => {
      const given = words(args).map((word) => values[word] ?? word);
      const { status, stdout, stderr } = project.node([CLI, name, ...given, '--json'], { input });
      assert.equal(status, 0, stderr + stdout);
      const output = JSON.parse(stdout);
      if (name === 'remember') values.ID = output.id;
    });
  }
});
