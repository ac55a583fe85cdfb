/** What one script, one grammar or one of the project's files does wrong stays with it. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { includesAll, includesNone, installedProject, makeProject, REPO } from '../support/project.ts';
import { longSource } from '../support/sources.ts';

const project = installedProject();

function script(name, body) {
  project.write(
    `.claude/hookline/hooks/${name}.ts`,
    `import { execSync, spawnSync } from 'node:child_process';
    import { createWriteStream, writeSync } from 'node:fs';
    import { block, context, defineHook, git } from '../lib/index.ts';
    export default defineHook(import.meta, { ${body} });`,
  );
  return name;
}

test('what a script or its child prints never reaches the answer', () => {
  const noisy = script(
    'noisy',
    `async PreToolUse() {
      console.dir({ a: 1 }); console.table([2]); process.stdout.write('three'); writeSync(1, 'four');
      execSync('echo five', { stdio: 'inherit' });
      await new Promise((resolve) => createWriteStream('', { fd: 1 }).end('eight', resolve));
      spawnSync('echo', ['six'], { stdio: [0, 1, 2] });
      await (await import('execa')).execa('echo', ['seven'], { stdout: 'inherit' });
      return context('mine');
    }`,
  );
  const { stdout, stderr } = project.fire('PreToolUse', {}, { only: [noisy], faulty: true });
  assert.equal(JSON.parse(stdout).hookSpecificOutput.additionalContext, 'mine');
  includesAll(stderr, 'a: 1', 'three', 'four', 'five', 'six', 'seven', 'eight');
});

test("a child that a script waits for is ended at the script's limit", () => {
  const stuck = script(
    'stuck',
    "timeoutSeconds: 0.5, async Stop() { await 0; spawnSync('sleep', ['600']); return block('late'); }",
  );
  const good = script('good', "Stop: () => block('on time')");
  includesAll(project.fire('Stop', {}, { only: [stuck, good], faulty: true }).block, 'on time');
});

test('a git command that is ended leaves no lock, can be given more time, and can say why it failed', () => {
  fs.chmodSync(project.write('.git/hooks/pre-commit', '#!/bin/sh\nsleep 1\n'), 0o755);
  project.git('add', '.claude/hookline.json');
  const committer = script(
    'committer',
    `async Stop(_, { project: { root } }) {
      const commit = (timeoutSeconds) => git(root, ['commit', '-am', 'Saved'], { timeoutSeconds, throws: true });
      const failure = await commit(0.3).catch((error) => error.message);
      return block(failure + ', then ' + await commit(30));
    }`,
  );
  includesAll(
    project.fire('Stop', {}, { only: [committer] }).block,
    'git commit failed: it was ended after 0.3 s',
    '] Saved',
  );
  assert.ok(!project.exists('.git/index.lock'));
});

test('an event is answered once it is whole, and a part of one is given up', async () => {
  const answerTo = async (...pieces) => {
    const child = spawn(process.execPath, project.launchArgs('Stop'), {
      cwd: project.root,
      env: project.env,
      timeout: 30_000,
    });
    const output = text(child.stdout);
    for (const piece of pieces) await sleep(200, child.stdin.write(piece));
    return output;
  };
  const event = JSON.stringify(project.event('Stop', { last_assistant_message: '"}\\' }));
  const cut = event.indexOf('}') + 1;
  const [whole, inPieces, partial] = await Promise.all([
    answerTo(event),
    answerTo(event.slice(0, cut), event.slice(cut)),
    answerTo(event.slice(0, cut)),
  ]);
  includesAll(whole, '"approve"');
  includesAll(inPieces, '"approve"');
  includesAll(partial, 'did not come in 5 s');
});

test("the hooks compile whatever state the project's own manifests are in", () => {
  const plain = script('plain', 'Stop: () => block(import.meta.filename)');
  for (const [file, contents] of [
    ['package.json', '{\n<<<<<<< HEAD\n"version": "1"\n=======\n"version": "2"\n>>>>>>> other\n}\n'],
    ['.pnp.data.json', '{"packageRegistryData":[[null,[[null,{"packageLocation":"./","packageDependencies":[]}]]]]}'],
  ]) {
    project.write(file, contents);
    project.edit('.claude/hookline/hooks/plain.ts', /$/, '\n');
    assert.equal(project.fire('Stop', {}, { only: [plain] }).block, project.at('.claude/hookline/hooks/plain.ts'));
    fs.rmSync(project.at(file));
  }
  project.edit('.claude/hookline/hooks/plain.ts', 'import.meta.filename', "'edited'");
  assert.equal(project.fire('Stop', {}, { only: [plain] }).block, 'edited');
});

test('a grammar that is damaged, or has no binary here, switches off its language alone', () => {
  const own = installedProject({ init: ['--only', 'tldr-read-enforcer'] });
  const modules = own.at('.claude/hookline/node_modules');
  fs.rmSync(join(modules, '@ast-grep'));
  fs.mkdirSync(join(modules, '@ast-grep'));
  const names = (folder) => fs.readdirSync(join(REPO, 'node_modules', folder)).map((name) => join(folder, name));
  for (const name of names('@ast-grep')) {
    const isCopied = /lang-(go|ruby)$/.test(name);
    const skipsSources = (path) => !path.endsWith('/src');
    if (isCopied)
      fs.cpSync(join(REPO, 'node_modules', name), join(modules, name), { recursive: true, filter: skipsSources });
    else fs.symlinkSync(join(REPO, 'node_modules', name), join(modules, name));
  }
  fs.rmSync(join(modules, '@ast-grep/lang-ruby/prebuilds'), { recursive: true });
  const binaries = join(modules, '@ast-grep/lang-go/prebuilds');
  for (const folder of fs.readdirSync(binaries)) fs.truncateSync(join(binaries, folder, 'parser.so'), 9000);

  const isOutlined = (name, contents) => {
    const tool_input = { file_path: own.write(name, contents) };
    const tool_response = { type: 'text', file: { filePath: tool_input.file_path, content: contents, startLine: 1 } };
    return own.fire('PostToolUse', { tool_name: 'Read', tool_input, tool_response }).stdout.includes('outline');
  };
  const body = '  print("a line of work, and of some length")\n'.repeat(900);
  assert.deepEqual(
    [
      isOutlined('a.go', `package a\nfunc Work() {\n${body}}`),
      isOutlined('a.rb', `def work\n${body}end`),
      isOutlined('a.py', `def work():\n${body}`),
      isOutlined('a.ts', longSource(1000)),
    ],
    [false, false, true, true],
  );
  includesAll(own.cli('doctor'), 'The go grammar is damaged');
});

test('a blocked prompt does not use up what is said only once', () => {
  const own = makeProject({ files: { 'ROADMAP.md': '## Current Focus\n\n**Export to CSV**\n' } });
  own.cli('remember', 'The ralph status page is slow');
  const blocked = own.fire('UserPromptSubmit', { prompt: '/ralph status' });
  assert.deepEqual([blocked.block, blocked.context], ['There has been no Ralph run in this project.', '']);
  includesAll(
    own.fire('UserPromptSubmit', { prompt: 'Why is the status page slow?' }).context,
    'Export to CSV',
    'is slow',
  );
});

test('what the user appends to the roadmap during updates is all kept', async () => {
  const own = makeProject({
    files: { 'ROADMAP.md': '## Current Focus\n\n## Planned\n\n## Recent Planning Sessions\n\n## Mine\n' },
  });
  const APPENDER = `let count = 0;
    setInterval(() => require('fs').appendFileSync('ROADMAP.md', 'note ' + count++ + '\\n'), 2);
    process.stdin.resume().on('end', () => { console.log(count); process.exit(); });`;
  const appender = spawn(process.execPath, ['-e', APPENDER], { cwd: own.root });
  const said = text(appender.stdout);
  await once(appender, 'spawn');
  try {
    for (let round = 0; round < 12; round++) {
      own.fire('PostToolUse', { tool_name: 'ExitPlanMode', tool_response: { plan: `# Goal number ${round}` } });
    }
  } finally {
    appender.stdin.end();
  }
  const count = Number(await said);
  const notes = own.read('ROADMAP.md').match(/^note \d+$/gm);
  assert.deepEqual([notes.length, new Set(notes).size], [count, count]);
  includesAll(own.read('ROADMAP.md'), '**Goal number 11**');
  includesNone(own.read('ROADMAP.md'), '**Goal number 10**');
});
