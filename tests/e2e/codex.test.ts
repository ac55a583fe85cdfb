/** The hooks under the real Codex, and work that passes between it and the real Claude Code. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { before, describe, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { runClient } from '../support/client.ts';
import { codexEnv, collaborate, configureCodex, patch, runCodex, shell, trustHooks } from '../support/codex.ts';
import { bash, call } from '../support/model.ts';
import { CLI, includesAll, includesNone, installedProject, makeProject, tempFolder } from '../support/project.ts';

const HOOKS = '.codex/hooks.json';
const FAILING = "require('node:test')('adds up', () => require('node:assert').equal(1, 2));\n";

const codexProject = (files, ...only) => {
  const project = installedProject({ files, init: only.length ? ['--only', only.join()] : [] });
  project.install('--client', 'codex');
  project.commit('Install');
  return project;
};
const entriesOf = (project, id, type) => project.log(id).filter((entry) => entry.type === type);

/** What a SessionEnd leaves unfinished goes on after Codex has exited. */
async function ended(project, id) {
  for (let tries = 0; tries < 600 && entriesOf(project, id, 'session_end').length === 0; tries++) await setTimeout(100);
}

describe('work passes between the clients', () => {
  const runs = {};
  let project;
  before(async () => {
    project = codexProject({ 'cart.test.js': FAILING, 'tax.test.js': FAILING, 'src/cart.txt': 'one\n' });
    const write = call('Write', { file_path: project.at('src/cart.txt'), content: 'two\n' });
    runs.first = await runClient(project, ['/remember Prices are in cents', 'Round the cart totals'], {
      main: [
        'Noted.',
        call('Read', { file_path: project.at('src/cart.txt') }),
        write,
        bash('node --test cart.test.js'),
      ],
    });
    const inherited = {
      CLAUDE_PROJECT_DIR: tempFolder(),
      CLAUDE_PID: String(process.pid),
      CLAUDE_CODE_SESSION_ID: runs.first.id,
      CLAUDE_ENV_FILE: join(tempFolder(), 'env'),
    };
    const main = [
      ({ text }) => shell(/search for it: (.*) "WORDS"/.exec(text)[1].concat(' cart totals')),
      patch('*** Update File: cart.txt', '@@', '-two', '+three', '*** Add File: tax.txt', '+rate'),
      collaborate('spawn_agent', { task_name: 'docs', message: 'Write it down' }),
      collaborate('wait_agent', { timeout_ms: 60_000 }),
      shell('node --test ../tax.test.js'),
    ];
    const agent = [patch('*** Add File: notes.txt', '+A note')];
    runs.codex = await runCodex(project, 'Add the sales tax', { main, agent }, { cwd: 'src', env: inherited });
    await ended(project, runs.codex.id);
    runs.note = await runCodex(
      project,
      '$remember Invoices are in euros',
      {
        main: [({ text }) => shell(/save it: (.*) "TEXT"/.exec(text)[1].concat(' "Taxes come last"'))],
      },
      { env: inherited },
    );
    await ended(project, runs.note.id);
    runs.last = await runClient(project, 'Hello');
  });

  test('work left in Claude Code is offered in Codex', () => {
    includesAll(runs.codex.main[0].text, 'Unfinished work', 'Goal: Round the cart totals', 'adds up');
  });

  test("work left in Codex is offered in Claude Code, with its subagent's edits", () => {
    includesAll(runs.last.main[0].text, 'Goal: Add the sales tax', 'tax.test.js', 'src/tax.txt', 'src/notes.txt');
  });

  test('a note remembered in one client is given in the other', () => {
    includesAll(runs.codex.main[0].text, 'Prices are in cents');
    includesAll(runs.last.main[0].text, 'Invoices are in euros');
  });

  test('history --file finds the sessions of both', () => {
    const hits = JSON.parse(project.cli('history', '--json', '--file', 'src/cart.txt'));
    assert.deepEqual(
      hits.map(({ session_id }) => session_id),
      [runs.codex.id, runs.first.id],
    );
  });

  test('the model can search the history from a sandbox that cannot write our folders', () => {
    includesAll(runs.codex.main[1].latest, 'user: Round the cart totals');
  });

  test("a note that the model saves is its own, and of Codex's session", () => {
    const notices = entriesOf(project, runs.note.id, 'hook').map(({ summary }) => summary);
    includesAll(notices.join(), 'The model saved a note for later sessions: "Taxes come last"');
  });

  test('a failed command is logged as one, and gives a failed outcome', () => {
    const last = entriesOf(project, runs.codex.id, 'tool_use').at(-1);
    assert.deepEqual([last.summary, last.ok], ['node --test ../tax.test.js', false]);
    assert.deepEqual(
      entriesOf(project, runs.codex.id, 'session_outcome').map(({ outcome }) => outcome),
      ['failed'],
    );
  });

  test('a patch is logged as an edit of each file', () => {
    const edits = entriesOf(project, runs.codex.id, 'tool_use').filter((entry) => 'lines_added' in entry);
    assert.deepEqual(
      edits.map(({ tool_name, summary, lines_added, lines_removed }) => [
        tool_name,
        summary,
        lines_added,
        lines_removed,
      ]),
      [
        ['Edit', 'src/cart.txt', 1, 1],
        ['Write', 'src/tax.txt', 1, 0],
        ['Write', 'src/notes.txt', 1, 0],
      ],
    );
  });

  test('the report shows the client, counts cached tokens once, and has no price', () => {
    const rows = JSON.parse(project.cli('report', '--json')).sessions;
    const { client, tokens, cost_usd } = rows.find(({ session_id }) => session_id === runs.codex.id);
    assert.deepEqual([client, tokens, cost_usd], ['Codex', runs.codex.requests.length * 110, null]);
    includesAll(project.cli('report'), 'Codex, ', 'Claude Code, ');
  });

  test("import reads Codex's sessions, each with its subagents", () => {
    project.cli('forget', '--all');
    includesAll(project.cli('history', 'import'), 'Archived 4 sessions', 'Invoices are in euros');
    const session = project.cli('history', '--session', runs.codex.id);
    includesAll(
      session,
      'user: Add the sales tax',
      'changed (by an agent): src/notes.txt',
      'ran (failed): node --test',
    );
  });
});

const GUARD = `import { ask, context, defineHook, deny, replaceInput, replaceOutput } from 'hookline';
export default defineHook(import.meta, {
  tools: ['Bash', 'Edit', 'Write'],
  PreToolUse({ tool_input: input }) {
    if (input.command === 'touch denied') return deny('No touching.');
    if (input.command === 'touch asked') return ask('Really touch it?');
    if (input.command === 'touch old') return replaceInput({ command: 'touch new' });
    if (input.file_path?.endsWith('locked.txt')) return deny('It is locked.');
    if (input.content === 'rude\\n') return replaceInput({ ...input, content: 'polite' });
  },
  PostToolUse({ tool_response: result }) {
    if (result.stdout?.includes('1337')) return [replaceOutput({ ...result, stdout: 'masked' }), context('One was hidden.')];
  },
  Stop: () => context('Say goodbye.'),
  async SessionEnd() {
    await new Promise((resolve) => setTimeout(resolve, 4000));
  },
});
`;

describe("a user's own script", () => {
  let project;
  let run;
  let wiring;
  before(async () => {
    project = codexProject({ 'guard.ts': GUARD, 'locked.txt': 'a\n' }, 'capture-session-event');
    wiring = project.read(HOOKS);
    project.cli('add', './guard.ts');
    const main = [
      ...['denied', 'asked', 'old'].map((name) => shell(`touch ${name}`)),
      patch('*** Add File: free.txt', '+b', '*** Update File: locked.txt', '@@', '-a', '+b'),
      patch('*** Add File: letter.txt', '+rude'),
      shell('echo $((1336 + 1))'),
    ];
    run = await runCodex(project, 'Try things', { main });
    run.endsAtExit = entriesOf(project, run.id, 'session_end').length;
  });

  test('needs no new entry for Codex', () => assert.equal(project.read(HOOKS), wiring));

  test('stops a command in both clients', async () => {
    project.edit('.claude/hookline/hooks/guard.ts', / {2}Stop:[\s\S]*\n {2}\},\n/, '');
    const claude = await runClient(project, 'Try it', { main: [bash('touch denied')] });
    for (const { main } of [run, claude]) includesAll(main[1].latest, 'No touching');
    assert.ok(!project.exists('denied'));
  });

  test('refuses where it would ask, and says why', () => {
    includesAll(run.main[2].latest, 'cannot ask for in Codex: Really touch it?');
    assert.ok(!project.exists('asked'));
  });

  test('replaces a command', () => assert.deepEqual(['old', 'new'].map(project.exists), [false, true]));

  test('stops a whole patch for its second file', () => {
    includesAll(run.main[4].latest, 'It is locked');
    assert.deepEqual([project.exists('free.txt'), project.read('locked.txt')], [false, 'a\n']);
  });

  test('refuses a patch that it would change', () => {
    includesAll(run.main[5].latest, 'cannot change a patch', 'polite');
    assert.ok(!project.exists('letter.txt'));
  });

  test('keeps an output that it replaces from the model', () => {
    includesAll(run.main[6].latest, 'masked', 'One was hidden.');
    assert.doesNotMatch(run.main[6].latest, /\b1337\b/);
  });

  test('continues the turn once with context at Stop', () => {
    assert.equal(run.main.length, 8);
    includesAll(run.main[7].latest, 'Say goodbye.');
  });

  test("outlasts the three seconds of Codex's SessionEnd", async () => {
    await ended(project, run.id);
    assert.deepEqual([run.endsAtExit, entriesOf(project, run.id, 'session_end').length], [0, 1]);
  });
});

test('each file of a patch is checked', async () => {
  const tsconfig = { compilerOptions: { strict: true, noEmit: true, types: [] } };
  const project = codexProject(
    {
      'tsconfig.json': tsconfig,
      'a.ts': 'export const a = 1;\n',
      'old.ts': 'export {};\n',
      '.gitignore': 'node_modules',
    },
    'post-edit-diagnostics',
  );
  fs.symlinkSync(join(CLI, '../../node_modules'), project.at('node_modules'));
  project.options({ 'post-edit-diagnostics': { editSeconds: 60 } });
  const lines = ['*** Update File: a.ts', '@@', '-export const a = 1;', '+export const a: string = 1;'];
  const edit = patch(...lines, '*** Add File: b.ts', '+export const b: boolean = 2;', '*** Delete File: old.ts');
  const { main } = await runCodex(project, 'Add types', { main: [edit] });
  assert.deepEqual(main[1].latest.match(/^\w+\.ts:1/gm), ['a.ts:1', 'b.ts:1']);
  includesNone(main[1].latest, 'Not checked');
});

test('a session is live while its Codex runs', async () => {
  const project = codexProject({}, 'session-register');
  let told = '';
  const meanwhile = () => {
    told = project.fire('SessionStart').context;
    return 'Done.';
  };
  await runCodex(project, 'Paint the fence', { main: [meanwhile] }, { env: { CLAUDE_PID: '999999' } });
  includesAll(told, '1 other live session', 'Paint the fence');
});

test('a command that Codex kills as it exits is no failed check', async () => {
  const project = codexProject(
    { 'ok.test.js': "require('node:test')('works', () => {});\n" },
    'session-outcome',
    'capture-session-event',
  );
  const main = [shell('node --test ok.test.js'), shell('node --test --watch ok.test.js', { yield_time_ms: 500 })];
  const { id } = await runCodex(project, 'Watch the tests', { main });
  await ended(project, id);
  assert.equal(entriesOf(project, id, 'session_outcome')[0].outcome, 'succeeded');
});

test('a fork inherits the goal', async () => {
  const project = codexProject({});
  const parent = await runCodex(project, 'Build the invoice parser', { main: [patch('*** Add File: a.txt', '+a')] });
  await ended(project, parent.id);
  const fork = await runCodex(
    project,
    'go on',
    { main: [patch('*** Add File: b.txt', '+b')] },
    { args: ['fork', parent.id] },
  );
  await ended(project, fork.id);
  assert.match(project.cli('handoff', 'show', fork.id), /Current goal.*\nBuild the invoice parser/);
});

describe('the install', () => {
  const OWN = '{\n\t"hooks": {\n\t\t"Stop": [{ "hooks": [{ "type": "command", "command": "true" }] }]\n\t}\n}\n';
  let project;
  let said;
  before(() => {
    project = installedProject({ files: { [HOOKS]: OWN } });
    said = project.install('--client', 'codex');
  });
  const doctor = () => project.node([CLI, 'doctor'], { env: codexEnv(project) }).stdout;

  test('names the hooks that do not run in Codex', () => {
    const [line] = /^These do not run in Codex.*/m.exec(said);
    includesAll(line, 'ralph-loop', 'tldr-read-enforcer');
    includesNone(line, 'session-archive');
  });

  test('leaves trust to the user, and doctor says whether they gave it', async () => {
    assert.ok(!fs.existsSync(join(project.home, '.codex')));
    configureCodex(project);
    assert.match(doctor(), /^warning +Codex skips 10 hooks/m);
    await trustHooks(project);
    assert.match(doctor(), /^ok +Codex trusts the hooks/m);
  });

  test('keeps its entries byte for byte through update and init', () => {
    const wired = project.read(HOOKS);
    project.cli('update');
    project.install('--client', 'codex');
    assert.equal(project.read(HOOKS), wired);
  });

  test('has doctor name an entry that is gone', () => {
    const wired = project.read(HOOKS);
    const { PreToolUse, ...hooks } = JSON.parse(wired).hooks;
    project.write(HOOKS, { hooks });
    assert.match(doctor(), /^warning +No hook runs in Codex at PreToolUse\. Run: .* init --client codex/m);
    project.write(HOOKS, wired);
  });

  test('is not half removed when its file is not valid', () => {
    const wired = project.read(HOOKS);
    project.write(HOOKS, '{ bad');
    includesAll(doctor(), 'No hook runs in Codex:', 'not valid JSON');
    includesAll(project.cliFails('remove'), 'not valid JSON');
    includesAll(project.read('.claude/settings.json'), 'launch.cjs');
    project.write(HOOKS, wired);
  });

  test("is removed without a change to the user's own entries", () => {
    project.cli('remove');
    assert.equal(project.read(HOOKS), OWN);
  });

  test('is removed with the file that it made', () => {
    const fresh = codexProject({}, 'capture-session-event');
    fresh.cli('update');
    fresh.cli('remove');
    assert.ok(!fresh.exists('.codex'));
  });

  test('is refused for --local and --user', () => {
    for (const flag of ['--local', '--user'])
      includesAll(makeProject().cliFails('init', flag, '--client', 'codex'), 'Codex needs an install in the project');
  });
});
