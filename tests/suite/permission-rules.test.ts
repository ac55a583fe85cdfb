/** No hook shows or edits what the user's permission rules deny. */
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { test } from 'node:test';
import { includesAll, includesNone, makeProject } from '../support/project.ts';
import { linkProgram, longSource, TSCONFIG } from '../support/sources.ts';
import { transcript } from '../support/transcript.ts';

const setRules = (project, ...deny) => project.write('.claude/settings.local.json', { permissions: { deny } });

let serial = 0;
const newSession = () => ({ session_id: `s${++serial}` });
const start = (project) => project.fire('SessionStart', newSession()).stdout;
const prompt = (project) =>
  project.fire('UserPromptSubmit', { prompt: 'Reconcile the invoice totals', ...newSession() }).stdout;

function tooLargeRead(project) {
  const call = { tool_name: 'Read', tool_input: { file_path: project.at('big.ts') }, ...newSession() };
  return project.fire('PostToolUseFailure', { ...call, error: 'File content exceeds maximum allowed size' }).stdout;
}

for (const [kind, path, text, fire] of [
  ['a ledger', 'thoughts/ledgers/CONTINUITY_a.md', 'Next: marker', start],
  ['a written handoff', 'thoughts/shared/handoffs/a/one.yaml', 'next: marker', start],
  ['a README', 'billing/README.md', 'The marker lives here.', start],
  ['a manifest', 'tools/pyproject.toml', '[project]\ndescription = "marker"', start],
  ["a package's scripts", 'package.json', { scripts: { 'test:marker': 'true' } }, start],
  ['a task file', 'justfile', 'test-marker:\n  true\n', start],
  [
    'a shared learning',
    '.claude/hookline-learnings/a.json',
    { id: 'a1', text: 'Use marker', origin: 'request' },
    start,
  ],
  ['the roadmap', 'ROADMAP.md', '## Current Focus\n\n**marker**\n', prompt],
  ['an agent', '.claude/agents/a.md', '---\nname: marker\ndescription: Reconcile invoice totals\n---', prompt],
  ['a large source file', 'big.ts', `${longSource(1000)}export function marker() {}\n`, tooLargeRead],
]) {
  test(`the text of ${kind} is told only while no rule denies it`, () => {
    const project = makeProject({ files: { 'go.mod': 'module a', [path]: text } });
    includesAll(fire(project), 'marker');
    setRules(project, `Read(./${path})`);
    includesNone(fire(project), 'marker');
    setRules(project);
    includesAll(fire(project), 'marker');
  });
}

test('a skill that a Skill rule denies is not suggested', () => {
  const skill = '---\ndescription: Reconcile invoice totals\n---';
  const project = makeProject({ files: { '.claude/skills/books/SKILL.md': skill } });
  includesAll(prompt(project), 'the books skill');
  setRules(project, 'Skill(books *)');
  includesNone(prompt(project), 'books');
});

test('a handoff loses the output that names a file that has been denied since', () => {
  const project = makeProject({ files: { 'keys.test.js': '' } });
  transcript(project).prompt('Mend the login').fail('npm test', 'keys.test.js:3\nexpected "marker"');
  project.fire('PreCompact');
  const handedBack = () => project.fire('SessionStart', { source: 'compact' }).context;
  includesAll(handedBack(), 'marker');
  setRules(project, 'Read(keys.*)');
  includesAll(handedBack(), 'failed: `npm test`');
  includesNone(handedBack(), 'marker');
});

test('a learned fix that quotes an edit to a denied file is not recalled', () => {
  const project = makeProject({ files: { 'config.js': '' } });
  const error = "TypeError: Cannot read properties of undefined (reading 'port')";
  for (const session_id of ['first', 'second']) {
    transcript(project, session_id)
      .prompt('Start the server')
      .fail('node server.js', error)
      .edit('config.js', { old_string: 'host', new_string: 'marker' })
      .pass('node server.js');
    project.fire('SessionEnd', { session_id });
  }
  const failure = { tool_name: 'Bash', tool_input: { command: 'node server.js' }, error: `Exit code 1\n${error}` };
  const recalled = () => project.fire('PostToolUseFailure', { ...failure, ...newSession() }).context;
  includesAll(recalled(), 'marker');
  setRules(project, 'Read(config.js)');
  assert.equal(recalled(), '');
});

/** What the model hears when an edit to lib.ts narrows a parameter. */
function afterEdit(files, options, ...rules) {
  const project = makeProject({ files: { 'lib.ts': 'export function send(text: string) {}\n', ...files } });
  linkProgram(project, 'tsc', 'typescript/bin/tsc');
  project.options({ 'post-edit-diagnostics': { editSeconds: 60, ...options } });
  setRules(project, ...rules);
  const call = { tool_name: 'Edit', tool_input: { file_path: project.at('lib.ts') } };
  project.fire('PreToolUse', call);
  project.edit('lib.ts', 'string', "'other'");
  return project.fire('PostToolUse', call).context;
}

test('a type error in a denied file is told by its place alone', () => {
  const files = { 'tsconfig.json': TSCONFIG, 'private/use.ts': "import { send } from '../lib';\nsend('marker');\n" };
  assert.equal(
    afterEdit(files, {}, 'Read(./private/**)'),
    'tsc reports 1 new error:\nprivate/use.ts:2: (message withheld by the permission rule Read(./private/**))',
  );
});

test("a type error in another file does not quote a denied file's string", () => {
  const files = {
    'tsconfig.json': TSCONFIG,
    'key.ts': "export const KEY = 'marker';\n",
    'use.ts': "import { KEY } from './key';\nimport { send } from './lib';\nsend(KEY);\n",
  };
  includesAll(afterEdit(files, {}, 'Read(key.ts)'), `type '"…"' is not assignable to parameter of type '"other"'`);
});

for (const [kind, exitCode] of [
  ['reports errors', 1],
  ['cannot run', 127],
]) {
  test(`a checker of the user's that ${kind} does not quote a denied file that it names`, () => {
    const script = `grep -q other lib.ts || exit 0\necho "$PWD/key.txt"\ncat key.txt\nexit ${exitCode}`;
    const files = { 'key.txt': 'marker\n', 'check.sh': script };
    includesAll(afterEdit(files, { command: 'sh check.sh' }), 'marker');
    const told = afterEdit(files, { command: 'sh check.sh' }, 'Read(key.txt)');
    includesAll(told, 'Read(key.txt)');
    includesNone(told, 'marker');
  });
}

const ROADMAP = '## Current Focus\n\n## Planned\n\n- [ ] Dark mode toggle (UI-12)\n';

for (const [rules, box] of [
  [[], 'x'],
  [['Edit(./ROADMAP.md)'], ' '],
  [['Read(./ROADMAP.md)'], ' '],
]) {
  test(`a commit that closes an item leaves it as [${box}] under ${rules[0] ?? 'no rule'}`, () => {
    const project = makeProject({ files: { 'ROADMAP.md': ROADMAP } });
    setRules(project, ...rules);
    prompt(project);
    project.commit('Closes UI-12');
    project.fire('PostToolUse', { tool_name: 'Bash', tool_input: { command: 'git commit -m "Closes UI-12"' } });
    prompt(project);
    assert.equal(project.read('ROADMAP.md'), ROADMAP.replace('[ ]', `[${box}]`));
  });
}

test('the model still hears of a roadmap that may be read but not edited', () => {
  const project = makeProject({ files: { 'ROADMAP.md': ROADMAP } });
  setRules(project, 'Edit(./ROADMAP.md)');
  includesAll(prompt(project), 'Dark mode toggle');
});

const TOKEN = `ghp_${'Zq8x'.repeat(9)}`;

for (const [kind, title] of [
  ['a token in its title', `Rotate ${TOKEN}`],
  ['a token where its title is cut', `${'Rotate it '.repeat(10)}${TOKEN}`],
  ['a password whose label is a link', 'Rotate [DB_PASSWORD](db.md)=Zq8xhunter2'],
]) {
  test(`a plan with ${kind} puts no secret in the roadmap`, () => {
    const project = makeProject({ files: { 'ROADMAP.md': ROADMAP } });
    const plan = `# ${title}\n1. Set DB_PASSWORD=Zq8xhunter2\n2. Restart`;
    project.fire('PostToolUse', { tool_name: 'ExitPlanMode', tool_response: { plan } });
    includesAll(project.read('ROADMAP.md'), '**Rotate', '[REDACTED]**', 'Progress: 0/2');
    includesNone(project.read('ROADMAP.md'), 'Zq8x');
  });
}

function afterGrep(...rules) {
  const project = makeProject({ files: { 'app/[id]/page.ts': 'export function load() {\n  return "marker";\n}\n' } });
  project.options({ 'smart-search-router': { budgetMs: 60_000 } });
  setRules(project, ...rules);
  const command = 'grep -rn "function load" app';
  const tool_response = { stdout: execSync(command, { cwd: project.root, encoding: 'utf8' }) };
  return project.fire('PostToolUse', { tool_name: 'Bash', tool_input: { command }, tool_response }).stdout;
}

test('a grep gains nothing from a folder that a rule with escapes denies', () => {
  assert.equal(afterGrep('Read(./app/\\[id\\]/**)'), '');
});

test("a grep gains no body, since a project's own hook may refuse the Read", () => {
  const answer = afterGrep();
  includesAll(answer, 'load is defined at app/[id]/page.ts:1-3');
  includesNone(answer, 'marker');
});

test("history shows a failure's lines only while no rule denies the file that they come from", () => {
  const project = makeProject({ files: { 'rates.py': '' } });
  const error = 'Exit code 1\nrates.py:3: error: Name "marker" is not defined';
  transcript(project).prompt('Check the rates').tool('Bash', { command: 'mypy .' }, error, { error: true });
  project.cli('import', project.transcriptOf('s1'));
  const views = [['rates'], ['rates', '--json'], ['--session', 's1']];
  for (const args of views) includesAll(project.cli('history', ...args), 'marker');
  setRules(project, 'Read(./rates.py)');
  for (const args of views) includesNone(project.cli('history', ...args), 'marker');
  includesAll(project.cli('history', '--session', 's1'), 'ran (failed): mypy .');
});
