/** What the archive keeps and how it is searched, in process. */
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { test } from 'node:test';
import { reasonsFor, sessionsChanging } from '../../bin/support/history/changes.ts';
import { excerptsOf } from '../../bin/support/history/passages.ts';
import { rank } from '../../bin/support/history/rank.ts';
import { lineOf } from '../../bin/support/history/show.ts';
import { archiveFile, archiveSession, readArchive, withHistory } from '../../lib/features/history/index.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { filesUnder, includesAll, includesNone, makeProject } from '../support/project.ts';
import { transcript } from '../support/transcript.ts';

function setUp() {
  const project = makeProject({ git: false });
  const opened = openProject(project.root);
  const archive = (id = 's1') => archiveSession(openSession(opened, id, project.transcriptOf(id)));
  return {
    project,
    opened,
    archive,
    lines: (id = 's1') => readArchive(opened, id).map((entry) => lineOf(entry)),
    /** Archives a session of these messages, the user's and the model's in turn. */
    say(id, ...messages) {
      const writer = transcript(project, id);
      for (const [index, text] of messages.entries()) writer[index % 2 ? 'reply' : 'prompt'](text);
      archive(id);
    },
    search: (query) => withHistory(opened, (database) => rank(database, query, 5).sessions.map(({ id }) => id)),
  };
}

test('the conversation is kept, without secrets, file contents or tool output', () => {
  const { project, archive, lines } = setUp();
  const session = transcript(project)
    .prompt('Add tax, with DB_PASSWORD=hunter2x9')
    .prompt('<system-reminder>CONTENTS</system-reminder>')
    .prompt('CONTENTS of a skill', { isMeta: true })
    .reply([
      { type: 'thinking', thinking: 'CONTENTS' },
      { type: 'text', text: 'I will plan it.' },
    ])
    .tool('Read', { file_path: project.at('cart.go') }, 'CONTENTS')
    .tool('ExitPlanMode', {}, 'ok', { details: { plan: '# Tax\nRound half up' } })
    .tool('AskUserQuestion', {}, 'ok', { details: { answers: { 'Which rate?': 'Seven percent' } } })
    .edit('cart.go', { old_string: 'CONTENTS', new_string: 'CONTENTS' })
    .edit('.claude/worktrees/side/tax.go')
    .edit('../../home/.claude/plans/a.md')
    .tool('Edit', { file_path: project.at('missed.go') }, 'No such string', { error: true })
    .pass('cat > seed.sql <<EOF\nCONTENTS\nEOF', 'CONTENTS')
    .fail('go test ./...', `--- FAIL: TestTax\n${'ok CONTENTS\n'.repeat(30)}`)
    .pass('hookline history tax')
    .launch('Explore', 'a1');
  session.subagent('a1').prompt('CONTENTS').reply('CONTENTS').edit('rates.go');
  session
    .notify('a1', 'Rates are in rates.go')
    .pass(`git commit -m "$(cat <<'EOF'\nAdd tax\n\nIt is the law.\nEOF\n)"`, '[main abc1234] Add tax')
    .fail('git commit -m Again', 'nothing to commit')
    .prompt('/compact');
  archive();

  assert.deepEqual(lines(), [
    'user: Add tax, with DB_PASSWORD=[REDACTED]',
    'model: I will plan it.',
    'plan (approved): # Tax\n  Round half up',
    'user: Seven percent (answering "Which rate?")',
    'changed: cart.go',
    'changed: tax.go',
    'ran (ok): cat > seed.sql <<EOF\n  … EOF',
    'changed: seed.sql',
    'ran (failed): go test ./...\n  --- FAIL: TestTax',
    'changed (by an agent): rates.go',
    'agent: Rates are in rates.go',
    `ran (ok): git commit -m "$(cat <<'EOF'\n  Add tax\n\n  It is the law.\n  EOF\n  )"`,
    'commit: abc1234 Add tax\n\n  It is the law.',
    'ran (failed): git commit -m Again',
  ]);
  for (const file of filesUnder(project.at('.claude'))) includesNone(project.read(file), 'CONTENTS', 'hunter2x9');
});

test('wherever a reading stops, and whatever becomes of the cache, each entry is kept once', () => {
  const { project, opened, archive, lines } = setUp();
  const { file } = transcript(project).prompt('yes').fail('make').edit('é.c').prompt('yes').pass('make').reply('Built');
  archive();
  const expected = lines();
  assert.equal(expected.length, 6);

  const whole = fs.readFileSync(file);
  fs.rmSync(archiveFile(opened, 's1'));
  for (let end = 0; end < whole.length + 170; end += 170) {
    fs.writeFileSync(file, whole.subarray(0, end));
    archive();
  }
  assert.deepEqual(lines(), expected);

  fs.truncateSync(archiveFile(opened, 's1'), fs.statSync(archiveFile(opened, 's1')).size - 20);
  assert.equal(archive(), 1);
  fs.rmSync(opened.cacheDir, { recursive: true });
  assert.equal(archive(), 0);

  // What was read is not read again.
  fs.writeFileSync(file, whole.toString().replace('yes', 'no!'));
  transcript(project).prompt('More');
  archive();
  assert.deepEqual(lines(), [...expected, 'user: More']);
});

test('any text is a query, in any language', async () => {
  const { say, search } = setUp();
  say('en', 'My sister adopted a greyhound last week', 'Lovely. What is it called?', 'Biscuit');
  say('code', 'Why does parseConfig() throw on C++ files?', 'It is called with a bad path.');
  say('zh', '我家的猫喜欢吃三文鱼');
  say('th', 'ฉันชอบกินข้าวผัดมากที่สุด');
  say('ru', 'Мы обсуждали миграцию базы');
  say('fr', 'Le café était fermé');
  const cases = {
    'Could you remind me what the greyhounds that my sister was adopting are called, if I ever said?': 'en',
    '"greyhound" AND NOT (NEAR/2 x*) OR terms:^{a} -b \'; DROP TABLE search; --\0': 'en',
    [`${Array.from({ length: 3000 }, (_, n) => `word${n}`).join(' ')} biscuit`]: 'en',
    parse_config: 'code',
    '猫？': 'zh',
    谁喜欢三文鱼: 'zh',
    ข้าวผัด: 'th',
    МИГРАЦИЯ: 'ru',
    'cafe ferme': 'fr',
    '?!* "" ()': undefined,
    zeppelin: undefined,
  };
  for (const [query, id] of Object.entries(cases)) assert.equal((await search(query))[0], id, query.slice(0, 80));
});

test('words that come together beat the same words far apart, and the passage shows them', async () => {
  const { opened, say, search } = setUp();
  const filler = ['one', 'two', 'three', 'four', 'five', 'six'];
  const padding = 'Other things. '.repeat(100);
  say('together', ...filler, `${padding}The invoice`, `Rounding is to cents. ${padding}`);
  say('apart', `${padding}The invoice`, ...filler, `Rounding is to cents. ${padding}`);
  assert.deepEqual(await search('invoice rounding'), ['together', 'apart']);

  const { sessions, weights } = await withHistory(opened, (database) => rank(database, 'invoice rounding', 1));
  const [passage] = excerptsOf(readArchive(opened, 'together'), sessions[0].passages, weights, 2);
  const shown = passage.map(({ text }) => text).join('\n');
  includesAll(shown, 'The invoice', 'Rounding is to cents');
  assert.ok(shown.length < 850);
});

test('a month in a question prefers its sessions, and is no match by itself', async () => {
  const { project, archive, search } = setUp();
  for (const month of ['01', '02', '03']) {
    transcript(project, month).prompt('Plan the trip', { timestamp: `2024-${month}-10T10:00:00Z` });
    archive(month);
  }
  assert.deepEqual(await search('the trip in February'), ['02', '03', '01']);
  assert.deepEqual(await search('February'), []);
});

test('the index follows the files, and is rebuilt from them', async () => {
  const { project, opened, say, search } = setUp();
  say('a', 'walrus');
  say('b', 'walrus');
  assert.deepEqual(await search('narwhal'), []);
  say('a', 'narwhal');
  fs.rmSync(archiveFile(opened, 'b'));
  assert.deepEqual([await search('narwhal'), await search('walrus')], [['a'], ['a']]);
  fs.appendFileSync(archiveFile(opened, 'a'), 'nonsense\n{"kind":"prompt"}\n');
  project.write('.claude/state/cache/hookline/history.db', 'garbage '.repeat(999));
  assert.deepEqual(await search('narwhal'), ['a']);
});

test("a file's changes come with the request behind them, not with the go-ahead", async () => {
  const { project, opened, archive } = setUp();
  transcript(project, 'moved', undefined, { cwd: '/old/place' })
    .prompt('Explain the checkout flow')
    .prompt('Round the totals to cents')
    .prompt('yes')
    .reply('Floats drift, so I use integers.')
    .edit('/old/place/src/cart.ts')
    .pass('git commit -qm "Use cents"', '');
  transcript(project, 'other').prompt('Something else').edit('old/src/cart.ts');
  for (const id of ['moved', 'other']) archive(id);

  const changing = (path) => withHistory(opened, (database) => sessionsChanging(database, [path]));
  const idsOf = async (path) => (await changing(path)).ids.sort();
  assert.deepEqual(await idsOf('src/cart.ts'), ['moved']);
  assert.deepEqual(await idsOf('src'), ['moved']);
  assert.deepEqual(await idsOf('cart.ts'), ['moved', 'other']);
  assert.deepEqual(await idsOf('art.ts'), []);
  const [reason] = reasonsFor(readArchive(opened, 'moved'), new Set(['src/cart.ts']));
  assert.deepEqual(
    reason.map(({ text }) => text),
    ['Round the totals to cents', 'Floats drift, so I use integers.', 'src/cart.ts', 'Use cents'],
  );
});
