import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { CONTEXT_BUDGET, shareBudget } from '../../lib/runtime/envelope.ts';
import { filesUnder, includesAll, includesNone, installedProject, projectAt, REPO } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

const project = installedProject();
let serial = 0;

/** Writes each body as a script whose hook starts on line 4, and gives a function that fires them in a new session. */
function scripts(bodies) {
  const session_id = `r${++serial}`;
  for (const [name, body] of Object.entries(bodies)) {
    const imports =
      "import * as z from 'zod/mini';\nimport { approve, block, context, defineHook, deny, notice } from '../lib/index.ts';";
    project.write(
      `.claude/hookline/hooks/${name}.ts`,
      `${imports}\nexport default defineHook(import.meta, {\n${body}\n});\n`,
    );
  }
  const fire = (event, fields, options) =>
    project.fire(event, { session_id, ...fields }, { only: Object.keys(bodies), ...options });
  return Object.assign(fire, { log: () => project.log(session_id) });
}

test('init has compiled every event, so the first one needs no compiler', () => {
  const maps = () =>
    filesUnder(project.at('.claude/state/cache/hookline/bundles')).filter((file) => file.endsWith('.map'));
  const stamps = () => maps().map((file) => fs.statSync(file).mtimeMs);
  const before = stamps();
  for (const event of ['SessionStart', 'PostToolUse', 'SessionEnd']) project.fire(event);
  assert.deepEqual(stamps(), before);
});

test('ten events at once after an edit share one compile', async () => {
  const source = "import { notice } from 'hookline'; export default { Stop: () => notice('edited') };";
  project.write('.claude/hookline/hooks/shared.ts', source);
  const starts = project.at('../compiler-starts');
  const esbuild = join(REPO, `node_modules/@esbuild/${process.platform}-${process.arch}/bin/esbuild`);
  const counter = project.write('../esbuild', `#!/bin/sh\necho >> "$STARTS"\nexec "$REAL" "$@"\n`);
  fs.chmodSync(counter, 0o755);
  const options = { only: ['shared'], env: { ESBUILD_BINARY_PATH: counter, STARTS: starts, REAL: esbuild } };
  const answers = await Promise.all(Array.from({ length: 10 }, () => project.start('Stop', {}, options).answer));
  assert.deepEqual([...new Set(answers.map(({ notice }) => notice))], ['edited']);
  assert.equal(project.read(starts), '\n');
});

test('an event with a fresh bundle loads no file of the library', () => {
  const probe = project.write(
    '../loaded.cjs',
    "process.on('exit', () => console.error(Object.keys(require.cache).join()));",
  );
  const input = JSON.stringify(project.event('PreToolUse'));
  const loaded = () => project.node(['--require', probe, ...project.launchArgs('PreToolUse')], { input }).stderr;
  loaded();
  assert.equal(loaded().trim(), `${probe},${project.launchArgs('PreToolUse')[0]}`);
});

test('a script that was idle for one tool still gets the calls of another', () => {
  const own = installedProject({ files: { 'ROADMAP.md': '## Current Focus\n' } });
  const glob = () => own.fire('PostToolUse', { tool_name: 'Glob', tool_input: { pattern: '*' } });
  glob();
  glob();
  own.fire('PostToolUse', { tool_name: 'ExitPlanMode', tool_response: { plan: '# Export to CSV' } });
  assert.match(own.read('ROADMAP.md'), /Export to CSV/);
});

test('an edit to a script, or to a file that it imports, changes the next answer', () => {
  project.write('.claude/hookline/lib/word.ts', "export const word: string = 'one';");
  const fire = scripts({
    edited: "async SessionStart() { return context('A ' + (await import('../lib/word.ts')).word); },",
  });
  assert.equal(fire('SessionStart').context, 'A one');
  project.edit('.claude/hookline/hooks/edited.ts', "'A '", "'B '");
  assert.equal(fire('SessionStart').context, 'B one');
  project.edit('.claude/hookline/lib/word.ts', 'one', 'two');
  assert.equal(fire('SessionStart').context, 'B two');
});

for (const [name, body, report] of [
  ['does not compile', 'PreToolUse() {\nreturn deny(;\n},', /bad\.ts:5\): Unexpected ";"/],
  ['throws', "PreToolUse() {\n\nthrow new Error('oops');\n},", /bad\.ts:6\): oops/],
  ['throws after a regex in Greek', `Stop: () => /${'αβ'.repeat(99)}/,\nPreToolUse() { null.x; },`, /bad\.ts:5\)/],
  ['throws after an await', 'async PreToolUse() { await 0;\nnull.x; },', /bad\.ts:5\): Cannot read/],
  ['throws while loading', 'options: missing(),', /bad\.ts:4\): missing is not defined/],
  [
    'never settles',
    'timeoutSeconds: 0.2, PreToolUse: () => new Promise(() => setInterval(() => {}, 9)),',
    /timed out after 0.2 s/,
  ],
  ['loops for ever', 'timeoutSeconds: 0.2, PreToolUse() { while (true); },', /timed out after 0.2 s/],
  ['exits with 2', "PreToolUse() { console.log('noise'); process.exit(2); },", /called process\.exit\(2\)/],
  ['tries to approve a tool call', "PreToolUse: () => approve('sure'),", /PreToolUse cannot take the answer "approve"/],
  ['returns its own envelope', "PreToolUse: () => ({ decision: 'approve' }),", /must return context/],
]) {
  test(`a script that ${name} is skipped and reported once, and the others answer`, () => {
    const fire = scripts({ bad: body, good: "PreToolUse: () => context('still here')," });
    const [first, second] = [1, 2].map(() => fire('PreToolUse', {}, { faulty: true }));
    assert.match(first.notice, report);
    includesAll(
      first.notice,
      'bad was skipped (.claude/hookline/hooks/bad.ts',
      'node .claude/hookline/bin/hookline.mjs doctor',
    );
    assert.deepEqual(second.output, {
      hookSpecificOutput: { hookEventName: 'PreToolUse', additionalContext: 'still here' },
    });
    assert.deepEqual(
      fire
        .log()
        .slice(0, 2)
        .map(({ hook, action }) => `${hook} ${action}`),
      ['bad fail', 'good inject'],
    );
  });
}

test('a fault at PreCompact stays out of the summary request, and is shown at the next start', () => {
  const fire = scripts({ late: "PreCompact() { throw new Error('no room'); }," });
  assert.equal(fire('PreCompact', {}, { faulty: true }).stdout, '');
  includesAll(fire('SessionStart').notice, 'no room');
  assert.equal(fire('SessionStart').notice, '');
});

const LIBRARY_FILE = '.claude/hookline/node_modules/hookline/lib/text.ts';

test('a wired script that does not exist, and a broken lib, are each reported once', () => {
  includesAll(project.fire('Stop', {}, { only: ['gone'], faulty: true }).notice, 'there is no such script');
  const fire = scripts({ plain: "Stop: () => notice('fine')," });
  project.edit(LIBRARY_FILE, 'export function clip', 'export funct clip');
  assert.match(fire('Stop', {}, { faulty: true }).notice, /Hookline is off: .*lib.text\.ts:4/);
  assert.equal(fire('Stop').stdout, '');
  project.edit(LIBRARY_FILE, 'export funct clip', 'export function clip');
  assert.equal(fire('Stop').notice, 'fine');
});

test('a deny or a block wins, and each answer is logged', () => {
  const fire = scripts({
    first: "PreToolUse: () => [context('note'), notice('seen')], Stop: () => approve('fine'),",
    second:
      "PreToolUse: ({ tool_name }) => (tool_name === 'Write' ? deny('no') : undefined), Stop: () => block('go on'),",
  });
  assert.deepEqual(fire('PreToolUse', { tool_name: 'Write' }).output, {
    systemMessage: 'seen',
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      additionalContext: 'note',
      permissionDecision: 'deny',
      permissionDecisionReason: '[hookline] no',
    },
  });
  const { hook, event, action, summary, chars, duration_ms } = fire.log().at(-1);
  assert.deepEqual(
    [hook, event, action, summary, chars, typeof duration_ms],
    ['second', 'PreToolUse', 'deny', 'no', 2, 'number'],
  );
  includesNone(fire('PreToolUse', { tool_name: 'Bash' }).stdout, 'permissionDecision');
  assert.deepEqual(fire('Stop').output, { decision: 'block', reason: 'go on' });
});

test('no script can use up the budget of the others', () => {
  const { context } = scripts({
    greedy: "SessionStart: () => context('a'.repeat(50_000)),",
    elastic: "SessionStart: () => context((room) => 'b'.repeat(room - 3) + 'END'),",
    modest: "SessionStart: () => context('short'),",
  })('SessionStart');
  assert.ok(context.length <= CONTEXT_BUDGET);
  assert.match(context, /^a{4000,}… \[cut to fit\]\n\nb{4000,}END\n\nshort$/);

  const property = fc.property(fc.array(fc.nat(20_000), { minLength: 1, maxLength: 9 }), (lengths) => {
    const rooms = shareBudget(lengths);
    assert.ok(rooms.reduce((sum, room) => sum + room + 2, -2) <= CONTEXT_BUDGET);
    assert.ok(rooms.every((room, index) => room >= Math.min(lengths[index], CONTEXT_BUDGET / lengths.length - 3)));
  });
  fc.assert(property, { seed: 3 });
});

test('options come from the project, and a bad one is named while its default is used', (t) => {
  t.after(() => project.options({}));
  const fire = scripts({
    tuned:
      'options: { size: z._default(z.number(), 1) }, SessionStart: (_, { options }) => context(String(options.size)),',
  });
  const withOptions = (text, env) => {
    project.options(text);
    return fire('SessionStart', {}, { faulty: true, env });
  };
  assert.equal(withOptions(Buffer.from('\ufeff{ // mine\r\n"tuned": { "size": 2, }, }', 'utf16le')).context, '2');
  const wrong = withOptions({ tuned: { size: 'big', sise: 3 }, tunde: {} });
  assert.equal(wrong.context, '1');
  includesAll(
    wrong.notice,
    'expected number, received string',
    'Did you mean "size"?',
    'no hook is named "tunde". Did you mean "tuned"?',
  );
  includesAll(withOptions('{\n"tuned" 3}').notice, 'hookline.json:2 is not valid JSON');
  assert.equal(withOptions({ tuned: { enabled: false } }).stdout, '');
  for (const HOOKLINE_DISABLE of ['all', 'other, tuned'])
    assert.equal(withOptions({}, { HOOKLINE_DISABLE }).stdout, '');
});

test('input that is no event never blocks, and says why', () => {
  for (const [input, cause] of [
    ['', /empty/],
    ['{"a"', /not valid JSON/],
    ['{"hook_event_name":"PreToolUse"}', /"tool_name": expected string/],
  ]) {
    const { status, stdout } = project.node(project.launchArgs('PostToolUse'), { input });
    assert.equal(status, 0);
    assert.match(JSON.parse(stdout).systemMessage, cause);
  }
});

test("a linked worktree uses the main checkout's packages and logs, and keeps its own handoffs", () => {
  const main = installedProject();
  main.commit('Install');
  const tree = projectAt(join(main.home, 'tree'), main.home);
  main.git('worktree', 'add', '-q', '-b', 'side', tree.root);
  transcript(tree).prompt('Work on the side');
  for (const event of ['SessionStart', 'SessionEnd']) tree.fire(event);
  assert.equal(main.log()[0].git_metadata.branch, 'side');
  assert.deepEqual(
    ['worktrees/tree', '.'].map((folder) => main.exists(`.claude/state/hookline/${folder}/handoffs/s1.json`)),
    [true, false],
  );
  assert.equal(tree.git('status', '--porcelain') + main.git('status', '--porcelain'), '');
  main.git('worktree', 'remove', tree.root);
  assert.ok(main.exists('.claude/hookline/node_modules/zod'));
});
