/** The manual names everything, and its examples work. */
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { readList } from '../../lib/features/ralph/task-list.ts';
import { includesAll, installedProject, REPO, readJsonl } from '../support/project.ts';
import { commands, hooks } from '../support/surface.ts';

const read = (page) => readFileSync(join(REPO, page), 'utf8');
const pages = [
  'README.md',
  ...readdirSync(join(REPO, 'docs'), { recursive: true }).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name}` : [],
  ),
];
const examples = (page, language) =>
  [...read(page).matchAll(new RegExp(`\`\`\`${language}\\n([\\s\\S]*?)\`\`\``, 'g'))].map((match) => match[1]);

test('every script is in the README, and every option is under its script with its default', () => {
  for (const { name, options } of hooks) {
    includesAll(read('README.md'), ` ${name}`);
    const section = read('docs/reference/hooks.md').split(`### ${name}\n`)[1]?.split(/^##/m)[0];
    assert.ok(section, name);
    const documented = [...section.matchAll(/^- `(\w+)` \(`(.*?)`\): /gm)].map(([, option, value]) => [
      option,
      JSON.parse(value),
    ]);
    assert.deepEqual(Object.fromEntries(documented), options, name);
  }
});

test('every command is documented with its flags, and the manual uses no other', () => {
  const rows = read('docs/reference/commands.md').split('\n');
  for (const { name, flags } of commands)
    includesAll(
      rows.filter((row) => row.startsWith(`| \`${name}`)).join(),
      name,
      ...flags.filter((flag) => flag !== '--json'),
    );
  for (const [, line] of pages
    .map(read)
    .join('\n')
    .matchAll(/(?:^|`)(hookline [a-z][^`\n]*)/gm)) {
    const command = commands.findLast(({ name }) => `${line} `.startsWith(`${name} `));
    assert.ok(command, line);
    for (const flag of line.split(' -- ')[0].match(/--[a-z-]+/g) ?? []) assert.ok(command.flags.includes(flag), line);
  }
});

test('every export of the API is in the manual', async () => {
  const page = read('docs/guides/writing-hooks.md');
  const names = Object.keys(await import('../../lib/index.ts'));
  assert.deepEqual(
    names.filter((name) => !new RegExp(`[\` ]${name}\\b`).test(page)),
    [],
  );
});

test('every name in the API table is exported', async () => {
  const api = await import('../../lib/index.ts');
  const table = read('docs/guides/writing-hooks.md').split('## The API\n')[1].match(/^\|.*/gm).join();
  const names = [...table.matchAll(/`(?:await )?(\w+)(?:\([^`]*\))?`/g)].map(([, name]) => name);
  const fieldsAndWords = ['claim', 'has', 'program', 'args', 'outputs'];
  assert.deepEqual(
    names.filter((name) => !(name in api)),
    fieldsAndWords,
  );
});

test('every link leads to a page and a heading, and the index lists every page', () => {
  for (const page of pages) {
    for (const [, path, anchor] of read(page).matchAll(/\]\((?!http)([^)#]*)(?:#([^)]+))?\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      assert.ok(existsSync(join(REPO, target)), `${page}: ${path}`);
      if (anchor)
        assert.match(
          read(target).replaceAll("'", ''),
          new RegExp(`^#+ ${anchor.replaceAll('-', '[ -]')}$`, 'im'),
          `${page}: ${anchor}`,
        );
    }
  }
  includesAll(read('docs/README.md'), ...pages.flatMap((page) => page.match(/(?<=^docs\/).+\/.+/) ?? []));
});

test('the examples work', async () => {
  const project = installedProject();
  const shell = (script) =>
    execSync(`set -e; hookline() { node .claude/hookline/bin/hookline.mjs "$@"; }\n${script}`, {
      cwd: project.root,
      env: project.env,
      encoding: 'utf8',
    });

  project.options(examples('docs/reference/hooks.md', 'json')[0]);
  project.write('.claude/hookline/hooks/guard.ts', examples('docs/guides/writing-hooks.md', 'ts')[0]);
  includesAll(shell('hookline enable guard; hookline doctor'), 'Not confirmed');
  includesAll(
    project.fire('PreToolUse', { tool_name: 'Edit', tool_input: { file_path: 'generated/a' } }).denial,
    'Edit their source',
  );

  includesAll(shell(examples('docs/guides/memory.md', 'sh')[0]), '] Run the migrations before the tests');
  for (const [file, page, language] of [
    ['tasks/login.md', 'docs/guides/ralph.md', 'markdown'],
    ['prd.json', 'docs/reference/task-lists.md', 'json'],
  ]) {
    project.write(file, examples(page, language)[0]);
    assert.deepEqual(
      (await readList(project.root, file)).tasks.map(({ dependsOn }) => dependsOn.length),
      [0, 1],
    );
  }
  includesAll(
    project.fire('UserPromptSubmit', { prompt: examples('docs/guides/ralph.md', 'text')[0] }).notice,
    'at most 20 iterations',
  );
  project.write('ROADMAP.md', examples('docs/guides/roadmap.md', 'markdown')[0]);
  includesAll(shell('hookline roadmap'), '"Export to CSV", at 1/3');
  const transcript_path = project.write('flat.jsonl', examples('docs/reference/hooks.md', 'json')[1]);
  includesAll(project.fire('Stop', { session_id: 'flat', transcript_path }).block, 'content-auditor');

  const demo = {
    session_id: 'demo',
    transcript_path: project.write(
      'demo.jsonl',
      read('fixtures/demo/transcript.jsonl').replaceAll('/demo/calculator', project.root),
    ),
  };
  project.fire('PreCompact', demo);
  includesAll(
    project.fire('SessionStart', { ...demo, source: 'compact' }).context,
    examples('README.md', 'text')[0].trim(),
  );

  shell('hookline forget --all');
  assert.deepEqual(
    [readJsonl(project.at('.claude/logs/session_demo.jsonl')), shell('hookline learnings --json')],
    [[], '[]\n'],
  );
});
