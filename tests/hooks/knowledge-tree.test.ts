import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { test } from 'node:test';
import { includesAll, includesNone, makeProject } from '../support/project.ts';

const files = {
  'package.json': {
    scripts: { build: 'vite build', test: 'vitest', 'test:watch': 'vitest -w' },
    devDependencies: { vitest: '1' },
    main: './src/index.ts',
  },
  'pnpm-lock.yaml': '',
  'src/index.ts': '',
  'src/deep/er/a.ts': '',
  'tests/sample.c': '',
  'packages/api/pyproject.toml': '[project]\ndescription = "The HTTP API"\ndependencies = ["fastapi"]\n',
  'packages/api/app.py': '',
  'billing/README.md': '# Billing\n\n```\ngit clone x\n```\n\nInvoices and [refunds](refunds.md).\n',
  'billing/.gitignore': '*.tmp\n!keep.tmp',
  'billing/a.tmp': '',
  'billing/keep.tmp': '',
  'dist/out.js': '',
  '.gitignore': 'dist/',
};
const start = (project) => project.fire('SessionStart', {}, { only: ['session-start-init-check'] }).context;

for (const git of [true, false]) {
  test(`the map is the same ${git ? 'with' : 'without'} git`, () => {
    const map = start(makeProject({ files, git }));
    includesAll(
      map,
      'Stack: TypeScript, Python, pnpm, vitest, fastapi',
      '`pnpm run build`, `pnpm test`',
      'Entry points: src/index.ts',
    );
    includesAll(
      map,
      'packages/api/ (2): The HTTP API',
      'billing/ (3): Invoices and refunds.',
      'Folders: packages/ (2), src/ (2), tests/ (1)',
    );
    includesNone(map, 'dist', 'watch');
  });
}

test('the tree goes stale when files come, go or move or a manifest changes, and not on an edit', () => {
  const project = makeProject({ files });
  const isStaleAfter = (tool_name, tool_input, tool_response = {}) => {
    start(project);
    project.fire('PostToolUse', { tool_name, tool_input, tool_response }, { only: ['tree-invalidate'] });
    return project.exists('.claude/state/cache/hookline/tree.stale');
  };
  assert.ok(
    isStaleAfter('Write', { file_path: 'src/b.ts' }, { type: 'create' }) &&
      isStaleAfter('Edit', { file_path: project.at('package.json') }),
  );
  assert.ok(
    !isStaleAfter('Write', { file_path: 'src/index.ts' }, { type: 'update' }) &&
      !isStaleAfter('Edit', { file_path: 'src/index.ts' }),
  );
  for (const command of ['cd src && git mv a b', 'echo > new.ts', 'pnpm add zod'])
    assert.ok(isStaleAfter('Bash', { command }), command);
  for (const command of ['npm test 2>&1', 'sed -i s/a/b/ src/index.ts'])
    assert.ok(!isStaleAfter('Bash', { command }), command);

  project.write('src/deep/er/b.ts', '');
  includesAll(start(project), 'src/ (2)');
  isStaleAfter('Bash', { command: 'touch src/deep/er/b.ts' });
  includesAll(start(project), 'src/ (3)');
  rmSync(project.at('tests'), { recursive: true });
  includesNone(start(project), 'tests/');
  assert.deepEqual(JSON.parse(project.cli('tree', '--json')).commands, ['pnpm run build', 'pnpm test']);
});

test('the map lists first the commands that sessions really run', () => {
  const names = [
    'build',
    'lint',
    'db:seed',
    ...Array.from({ length: 16 }, (_, n) => `test:${n}`),
    'test:unit:only',
    'test:unit',
  ];
  const project = makeProject({
    files: { 'package.json': { scripts: Object.fromEntries(names.map((name) => [name, 'true'])) } },
  });
  for (const [session_id, command] of [
    ['a', 'npm run db:seed && npm run test:unit 2>&1 | tail'],
    ['b', 'npm run test:unit -- --bail'],
  ]) {
    project.fire(
      'PostToolUse',
      { session_id, tool_name: 'Bash', tool_input: { command } },
      { only: ['capture-session-event'] },
    );
  }
  includesAll(start(project), 'Commands: `npm run test:unit`, `npm run db:seed`, `npm run build`');
});
