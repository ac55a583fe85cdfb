/** `push` and `report URL`, against a real PostgreSQL. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, cpSync, rmSync } from 'node:fs';
import { after, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { withDatabase } from '../../bin/support/team/connection.ts';
import { pushLogs } from '../../bin/support/team/push.ts';
import { ensureSchema } from '../../bin/support/team/schema.ts';
import { sessionLog, writeExperiment } from '../support/logs.ts';
import { freePort, lacksPostgres, PASSWORD, startPostgres } from '../support/postgres.ts';
import { CLI, includesAll, includesNone, makeProject, readJsonl } from '../support/project.ts';

const linesOf = (entries) => entries.map((entry) => `${JSON.stringify(entry)}\n`).join('');
const logOf = (id) => `.claude/logs/session_${id}.jsonl`;
const reportOf = (project, ...args) => JSON.parse(project.cli('report', '--json', ...args));
const figuresOf = ({ title, sessions, learned, reviews, experiment, ...rest }) => ({
  ...rest,
  sessions: sessions.map(({ project, machine, ...figures }) => figures),
});
const uuid = (n) => `00000000-0000-4000-8000-${String(n).padStart(12, '0')}`;

const oneOf = (...values) => fc.constantFrom(...values);
const path = oneOf('a.ts', 'b.ts', 'c.ts', '');
/** Any mix of the fields that figures are made from, with what other tools might write in them. */
const anyEntry = fc.record(
  {
    type: oneOf(
      'tool_use',
      'tool_use',
      'hook',
      'charge',
      'session_start',
      'session_end',
      'session_outcome',
      'experiment_run',
      7,
    ),
    gap: oneOf(0, 40, 9000, 400_000, -5000),
    tool_name: oneOf('Edit', 'Write', 'Bash', 'Agent', null),
    ok: oneOf(true, false, 'yes'),
    summary: path,
    tool_input: fc.record({ file_path: path }),
    duration_ms: oneOf(5, 12.5, 350_000, '20', 'long'),
    lines_added: oneOf(0, 3, '4', null),
    lines_removed: fc.nat(9),
    chars: oneOf(7, 900, 'many'),
    avoided_chars: oneOf(0, 20_000, null),
    action: oneOf('inject', 'deny', 'block', 'fail', 'notice', 'constructor'),
    source: oneOf('compact', 'resume'),
    reason: oneOf('killed', 'other'),
    outcome: oneOf('succeeded', 'failed', 'partial'),
    corrected: oneOf(true, false, 'yes'),
    usage: fc.record({ input_tokens: fc.nat(), output_tokens: oneOf(1, '2') }, { requiredKeys: [] }),
    evidence: fc.record({ files_changed: fc.array(path) }),
    check_passed: oneOf(true, false, null),
    files_changed: fc.nat(9),
    task_id: oneOf('T1', 7),
    task_name: oneOf('dates', "it's", '', 3),
    seconds: oneOf(12.3, '4'),
    cost_usd: oneOf(0, 0.0406164, null, '1'),
    cost_guessed: oneOf(true, false),
    tests_weakened: oneOf(true, false, 'yes'),
    timed_out: oneOf(true, false, 1),
    model_lane: oneOf('model_a', 'model_b', ''),
    model_name: oneOf('large', "it's \\u0000"),
  },
  { requiredKeys: ['type', 'gap'] },
);

describe('with PostgreSQL', { skip: lacksPostgres }, async () => {
  const server = await startPostgres();
  after(server.stop);

  test('a report from the database has the figures of the files, whatever the logs hold and however they arrive', async () => {
    const [project, { url }] = [makeProject(), await server.newDatabase()];
    const logs = fc.sample(fc.array(anyEntry, { minLength: 2, maxLength: 40, size: 'max' }), { numRuns: 80, seed: 16 });
    const timed = logs.map((entries, session) => {
      let time = Date.UTC(2026, 0, 1 + session);
      return entries.map(({ gap, ...entry }) => {
        time += gap;
        return { ...entry, timestamp: new Date(time).toISOString() };
      });
    });
    for (const share of [0.5, 1]) {
      for (const [id, entries] of timed.entries())
        project.write(logOf(id), `${linesOf(entries.slice(0, entries.length * share))}{"type":"torn`);
      project.cli('push', url);
      assert.deepEqual(figuresOf(reportOf(project, url)), figuresOf(reportOf(project)));
    }
    const days = ['--since', '2026-01-05', '--until', '2026-01-07'];
    const chosen = reportOf(project, url, ...days);
    assert.deepEqual(figuresOf(chosen), figuresOf(reportOf(project, ...days)));
    assert.deepEqual(
      chosen.sessions.map(({ session_id }) => session_id),
      ['4', '5', '6'],
    );
    includesAll(project.cli('push', url), 'Pushed 0 entries');
  });

  test("the server's DateStyle and time zone change no figure", async () => {
    const [project, { url, name, query }] = [makeProject(), await server.newDatabase()];
    await query(
      `ALTER DATABASE ${name} SET DateStyle = 'SQL, DMY'; ALTER DATABASE ${name} SET TimeZone = 'Asia/Kathmandu'`,
    );
    for (const time of ['01-02T23:59:59.123', '02-01T00:00:00.001', '01-13T12:00:00.000'])
      project.write(logOf(time.slice(0, 5)), linesOf([{ type: 'session_start', timestamp: `2026-${time}Z` }]));
    project.cli('push', url);
    for (const days of [[], ['--since', '2026-01-02', '--until', '2026-01-02']])
      assert.deepEqual(figuresOf(reportOf(project, url, ...days)), figuresOf(reportOf(project, ...days)));
    includesAll(project.cli('push', url), 'Pushed 0 entries');
  });

  test('commands and paths stay at home unless they are asked for, and secrets even then', async () => {
    const [project, database] = [makeProject(), await server.newDatabase()];
    const timestamp = '2026-01-01T00:00:00.000Z';
    const entries = [
      { type: 'session_start', cwd: '/private/home', transcript_path: '/private/t', git_metadata: { branch: 'main' } },
      { type: 'tool_use', tool_name: 'Bash', summary: `private '); DROP TABLE x; \0 \ud800 DB_PASSWORD=${PASSWORD}` },
      { type: 'tool_use', tool_name: 'Edit', tool_input: { file_path: 'private.ts' }, later_field: 'private' },
      { type: 'ralph_verdict', file: 'private.md', task: 'private', verdict: 'verified', patch: 'private.diff' },
      { type: 'session_outcome', evidence: { files_changed: ['private.ts'], last_check: { command: 'private' } } },
    ];
    project.write(logOf('a'), linesOf(entries.map((entry) => ({ ...entry, timestamp }))));
    const stored = async () =>
      JSON.stringify(await database.query('SELECT * FROM hookline.entries JOIN hookline.sessions ON id = session'));

    includesAll(project.cli('push', database.url), 'Pushed 5 entries');
    includesNone(await stored(), 'private', 'My Work');
    includesAll(await stored(), 'verified', '"branch":"main"');
    includesAll(project.cli('push', database.url, '--with-text'), 'Pushed 5 entries');
    includesAll(await stored(), '/private/home', "'); DROP TABLE x;", 'private.diff');
    includesNone(await stored(), PASSWORD);
    assert.equal(reportOf(project, database.url).sessions[0].files_changed, 1);
  });

  test('sessions carry their project, machine and lane, and a copy of a log adds nothing', async () => {
    const { url } = await server.newDatabase();
    const [first, second, lab] = [makeProject(), makeProject(), makeProject({ path: 'lab', git: false })];
    first.git('remote', 'add', 'origin', `https://me:${PASSWORD}@example.com/acme/shop.git`);
    second.git('remote', 'add', 'origin', 'git@example.com:acme/shop.git');
    first.write(logOf(uuid(1)), sessionLog(uuid(1)));
    first.write(logOf('s1'), sessionLog('s1'));
    cpSync(first.at('.claude'), second.at('.claude'), { recursive: true });
    writeExperiment(lab);

    first.cli('push', url, '--machine', 'one');
    assert.equal(second.node([CLI, 'push', '--machine', 'two'], { env: { HOOKLINE_DATABASE_URL: url } }).status, 0);
    first.cli('push', url, '--from', lab.root);
    assert.deepEqual(
      reportOf(first, url, '--project', 'acme/shop')
        .sessions.map(({ session_id, machine }) => `${session_id} ${machine}`)
        .sort(),
      [`${uuid(1)} one`, 's1 one', 's1 two'],
    );
    assert.deepEqual(figuresOf(reportOf(first, url, '--project', 'lab')), figuresOf(reportOf(lab)));
    includesAll(first.cliFails('report', url, '--project', 'shop'), 'no project shop. It has acme/shop, lab');
    first.cli('report', url, '--html', 'team.html');
    includesAll(first.read('team.html'), 'acme/shop', '<title>Agent</title>');
    includesNone(first.read('team.html'), PASSWORD);

    first.edit(logOf('s1'), /\n.*/, '');
    appendFileSync(first.at(logOf('s1')), sessionLog('s1', { start: 1e7 }));
    includesAll(first.cliFails('push', url, '--machine', 'one'), 'edited after they were pushed: session_s1.jsonl');
  });

  test('pushes go on, and add nothing twice, after forget has blanked pushed entries', async () => {
    const [project, { url, query }] = [makeProject({ git: false }), await server.newDatabase()];
    const text = 'The staging host is called zanzibar';
    const entry = (second, summary) => ({ type: 'hook', timestamp: `2026-01-01T00:00:0${second}.123Z`, summary });
    project.write(logOf('last'), linesOf([entry(1, 'Other'), entry(2, text)]));
    for (const id of ['first', uuid(1)]) project.write(logOf(id), linesOf([entry(1, text), entry(2, 'Other')]));
    const [id] = /\w{12}/.exec(project.cli('remember', text));
    project.cli('push', url);
    project.cli('forget', id);
    includesNone(project.read(logOf('first')) + project.read(logOf('last')), 'zanzibar');
    includesAll(project.cli('push', url), 'Pushed 0 entries');
    for (const id of ['last', 'first', uuid(1)]) appendFileSync(project.at(logOf(id)), linesOf([entry(3, 'New')]));
    includesAll(project.cli('push', url), 'Pushed 3 entries');
    assert.deepEqual(await query('SELECT entries FROM hookline.sessions'), Array(3).fill({ entries: 3 }));
  });

  test('a log that is pruned meanwhile, one with sorted fields and a file with no entries add no session', async () => {
    const [project, { url, query }] = [makeProject({ git: false }), await server.newDatabase()];
    const [kept, pruned] = ['a', 'b'].map((id) => project.write(logOf(id), sessionLog(id)));
    const junk = project.write(logOf('c'), '[\n]\n');
    const unreadable = [];
    await withDatabase(url, async (database) => {
      await ensureSchema(database);
      const push = {
        database,
        project: 'p',
        machine: 'm',
        onStored() {},
        onUnreadable: (file) => unreadable.push(file),
      };
      const pushing = pushLogs(push, [kept, pruned, junk]);
      rmSync(pruned);
      await pushing;
      project.write(kept, linesOf(readJsonl(kept).map((entry) => Object.fromEntries(Object.entries(entry).sort()))));
      assert.deepEqual(await pushLogs(push, [kept]), []);
    });
    assert.deepEqual(await query('SELECT session_id FROM hookline.sessions'), [{ session_id: 'a' }]);
    assert.deepEqual(unreadable, [junk]);
  });

  test('eight pushers at once, two of them killed and run again, leave every entry exactly once', async () => {
    const database = await server.newDatabase();
    const projects = [0, 1, 2, 3, 4, 5, 6, 7].map((n) => {
      const project = makeProject({ git: false });
      // The two that will be killed have the most to send, and all have one log in common.
      for (const [id, calls] of [
        [uuid(n), n < 2 ? 20_000 : 500],
        [uuid(99), 6000],
      ])
        project.write(logOf(id), sessionLog(id, { calls }));
      return project;
    });
    const start = ({ root, env }) => spawn(process.execPath, [CLI, 'push', database.url], { cwd: root, env });
    const pushers = projects.map(start);
    const ends = Promise.all(pushers.map((pusher) => once(pusher, 'close')));

    async function killAfterItsFirstBatch(n) {
      const begun = `SELECT 1 FROM hookline.sessions WHERE session_id = '${uuid(n)}'`;
      while (pushers[n].exitCode === null && !(await database.query(begun).catch(() => [])).length) await sleep(20);
      pushers[n].kill('SIGKILL');
    }
    await Promise.all([0, 1].map(killAfterItsFirstBatch));
    assert.deepEqual(
      (await ends).map(([code, signal]) => signal ?? code),
      ['SIGKILL', 'SIGKILL', 0, 0, 0, 0, 0, 0],
    );
    await Promise.all(projects.slice(0, 2).map((project) => once(start(project), 'close')));

    const stored = await database.query(`SELECT session_id, count(*)::int, max(number)
      FROM hookline.sessions JOIN hookline.entries ON session = id GROUP BY id ORDER BY 1`);
    const logged = [...projects.entries(), [99, projects[0]]].map(([n, project]) => {
      const count = project.read(logOf(uuid(n))).split('\n').length - 1;
      return { session_id: uuid(n), count, max: count };
    });
    assert.deepEqual(stored, logged);
  });

  test('a server that refuses gives the cause and no password, and the next push sends everything', async () => {
    const [project, database] = [makeProject(), await server.newDatabase()];
    project.write(logOf('a'), sessionLog('a', { calls: 1 }));
    await database.query(`CREATE ROLE guest LOGIN PASSWORD '${PASSWORD}'`);
    const refusals = [
      [['push', database.url.replace(/:\d+\//, `:${await freePort()}/`)], 'Could not connect', 'ECONNREFUSED'],
      [['push', database.urlFor('stranger')], 'password authentication failed'],
      [['push', database.url.replace(`:${PASSWORD}`, '')], 'it wants a password'],
      [['push', `postgres://me:${PASSWORD}@/team?host=/no/socket`], 'Could not connect to /no/socket'],
      [['push', database.urlFor('guest')], 'Could not create the schema', 'permission denied'],
      [['push', database.url.replace(PASSWORD, `1/${PASSWORD}`)], '%2F'],
      [['push', `postgres://127.0.0.1:1?a=${PASSWORD}@127.0.0.1/team`], '%3F'],
      [['report', `--url=${database.url}`], 'unknown option'],
      [['report', database.url.replace('postgres', 'mysql')], 'must start with postgres://'],
      [['report', database.url.replace('postgres://', '')], 'must start with postgres://'],
      [['report', database.url], 'Nothing has been pushed'],
      [['push'], 'HOOKLINE_DATABASE_URL'],
    ];
    for (const [args, ...words] of refusals) {
      const said = project.cliFails(...args);
      includesAll(said, ...words);
      includesNone(said, PASSWORD);
    }
    await database.query('CREATE SCHEMA hookline AUTHORIZATION guest');
    includesAll(project.cli('push', database.urlFor('guest')), 'Pushed 4 entries');
    await database.query('UPDATE hookline.schema_version SET version = 2');
    includesAll(project.cliFails('push', database.url), 'version 2', 'Update Hookline');
  });
});
