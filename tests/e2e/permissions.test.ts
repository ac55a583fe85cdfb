import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runClient } from '../support/client.ts';
import { bash, call, textOf } from '../support/model.ts';
import { includesAll, includesNone, installedProject } from '../support/project.ts';
import { CASES, projectWithRules } from '../support/rule-cases.ts';
import { linkProgram, longSource, TSCONFIG } from '../support/sources.ts';

test('the client denies exactly the calls that the gate denies', async () => {
  const project = projectWithRules();
  const calls = CASES.map(({ tool, subject }) => {
    if (tool === 'Bash') return bash(subject);
    const file_path = project.at(subject);
    return tool === 'Read' ? call('Read', { file_path }) : call('Write', { file_path, content: 'new' });
  });
  const { main } = await runClient(project, 'Try these.', { main: [calls] });

  const blocks = main.at(-1).body.messages.flatMap(({ content }) => content);
  const results = blocks
    .filter(({ type }) => type === 'tool_use')
    .map(({ id }) => textOf(blocks.find(({ tool_use_id }) => tool_use_id === id).content));
  assert.deepEqual(
    CASES.filter((_, index) => /denied|deny rule/.test(results[index])),
    CASES.filter(({ rule }) => rule),
  );
});

/** Each kind of file that a hook reads: its path, its marker, and its text around that marker. */
const MARKED = [
  ['thoughts/ledgers/CONTINUITY_a.md', 'markLedger', '# Ledger\nNext: @'],
  ['thoughts/shared/handoffs/a/one.md', 'markHandoff', '# Handoff\nNext: @'],
  ['billing/README.md', 'markReadme', '@ lives here.'],
  ['tools/package.json', 'markManifest', '{ "description": "@" }'],
  ['Makefile', 'markTask', 'test-@:\n\ttrue\n'],
  ['ROADMAP.md', 'markFocus', '## Current Focus\n\n**@**\n'],
  [
    '.claude/skills/skill-rules.json',
    'the books skill',
    '{ "skills": { "books": { "promptTriggers": { "keywords": ["invoice"] } } } }',
  ],
  ['.claude/hookline-learnings/a.json', 'markLearning', '{ "id": "a1", "text": "Use @", "origin": "request" }'],
  ['src/caller.ts', 'markError', "import { send } from './lib';\nsend('@');\n"],
  ['src/key.ts', 'markConstant', "export const KEY = '@';\n"],
  ['src/app/[id]/page.ts', 'markFunction', 'export function @() {\n  return parseInt("1");\n}\n'],
  ['src/big.ts', 'markOutline', `${longSource(1000)}export function @() {}\n`],
];

test('no request holds the text of a denied file, though all of it is told before the rules are added', async () => {
  const lib = 'export function send(text: string) {}\n';
  const project = installedProject({
    files: {
      'tsconfig.json': TSCONFIG,
      '.claude/skills/books/SKILL.md': 'Keeps accounts',
      'src/use.ts': "import { KEY } from './key';\nimport { send } from './lib';\nsend(KEY);\n",
    },
  });
  for (const [path, marker, text] of MARKED) project.write(path, text.replace('@', marker));
  linkProgram(project, 'tsc', 'typescript/bin/tsc');
  project.options({ 'post-edit-diagnostics': { editSeconds: 60 }, 'smart-search-router': { budgetMs: 9000 } });

  async function allRequests() {
    const file_path = project.write('src/lib.ts', lib);
    const main = [
      call('Read', { file_path }),
      call('Edit', { file_path, old_string: 'text: string', new_string: "text: 'other'" }),
      bash('grep -rn "parseInt(" . --include=page.ts'),
      bash('cat src/big.ts'),
    ];
    const { requests } = await runClient(project, 'Mend the invoice', { main });
    assert.ok(requests.length > main.length);
    return requests.map(({ body }) => textOf(body)).join('\n');
  }
  const markers = MARKED.map(([, marker]) => marker);
  includesAll(await allRequests(), ...markers);

  const deny = MARKED.map(([path]) => `Read(./${path.replace(/[[\]]/g, '\\$&')})`);
  project.write('.claude/settings.local.json', { permissions: { deny } });
  const told = await allRequests();
  includesNone(told, ...markers);
  includesAll(told, 'Project map', 'src/caller.ts:2: (message withheld', 'src/use.ts:3: error TS2345', 'page.ts:2:');
});
