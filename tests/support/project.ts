/** Temporary projects, each with a home folder of its own, and ways to run Hookline in them. */
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { copyInstall } from './saved-install.ts';

export const REPO = fileURLToPath(new URL('../..', import.meta.url)).replace(/[\\/]$/, '');
export const CLI = join(REPO, 'bin', 'hookline.mjs');
export const TSX = join(REPO, 'node_modules', 'tsx', 'dist', 'cli.mjs');
const OFFLINE_NPM = join(REPO, 'tests', 'support', 'offline-npm', 'npm-cli.js');

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'hookline-test-')));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
export const tempFolder = () => fs.mkdtempSync(join(scratch, 't'));

export const readJsonl = (file) =>
  fs.existsSync(file)
    ? fs
        .readFileSync(file, 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line))
    : [];

/** One payload of each kind, as the real client sent it. */
const RECORDED = readJsonl(join(REPO, 'fixtures', 'events.jsonl'));

const npmAnswers = {};

function npmConfig(key) {
  npmAnswers[key] ??=
    process.env[`npm_config_${key}`] ?? execFileSync('npm', ['config', 'get', key], { encoding: 'utf8' }).trim();
  return npmAnswers[key];
}

/** The real npm needs its cache, its registry and its certificates. Nothing else gets them. */
export function npmEnv() {
  const passed = Object.entries(process.env).filter(([name]) =>
    /^(NODE_EXTRA_CA_CERTS|(https?|no)_proxy)$/i.test(name),
  );
  return {
    ...Object.fromEntries(passed),
    npm_execpath: '',
    npm_config_cache: npmConfig('cache'),
    npm_config_registry: npmConfig('registry'),
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
  };
}

export function makeProject({ path = "My Work/it's (v2)", git = true, files = {} } = {}) {
  const base = tempFolder();
  const project = projectAt(join(base, path), join(base, 'home'));
  fs.mkdirSync(project.root, { recursive: true });
  fs.mkdirSync(project.home);
  fs.writeFileSync(
    join(project.home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  );
  for (const [file, contents] of Object.entries(files)) project.write(file, contents);
  if (git) {
    project.git('init', '-q');
    project.commit('Start');
  }
  return project;
}

/**
 * A project with a copy of what `init` leaves in an empty one. To test what `init` makes of a project's own files, or
 * for `--local`, which writes outside `.claude`, call `install` on a project from `makeProject`.
 */
export function installedProject({ init = [], ...options } = {}) {
  assert.ok(!init.includes('--local'), 'A local install cannot be copied');
  const placeOf = ({ root, home }) => ({
    base: dirname(home),
    configDir: join(init.includes('--user') ? home : root, '.claude'),
  });
  const project = makeProject(options);
  copyInstall(placeOf(project), [options.path, init], () => {
    const empty = makeProject({ path: options.path });
    empty.install(...init);
    return placeOf(empty);
  });
  return project;
}

export function projectAt(root, home) {
  const env = { PATH: process.env.PATH, HOME: home, npm_execpath: OFFLINE_NPM };
  const at = (...path) => resolve(root, ...path);

  /** The command that the client would start: from the project's settings, else from the checkout's template. */
  function launchArgs(name, only) {
    const installed = fs.existsSync(at('.claude/hookline/installed.json'));
    const file = installed ? at('.claude/settings.json') : join(REPO, 'settings.template.json');
    const groups = JSON.parse(fs.readFileSync(file, 'utf8')).hooks[name] ?? [];
    const [, ...names] = groups.flatMap((group) => group.hooks).find((hook) => hook.args)?.args ?? [];
    return [join(installed ? at('.claude/hookline') : REPO, 'lib', 'launch.cjs'), ...(only ?? names)];
  }

  const project = {
    root,
    home,
    env,
    at,
    launchArgs,
    exists: (path) => fs.existsSync(at(path)),
    read: (path) => fs.readFileSync(at(path), 'utf8'),
    write(path, contents) {
      fs.mkdirSync(dirname(at(path)), { recursive: true });
      fs.writeFileSync(
        at(path),
        typeof contents === 'string' || Buffer.isBuffer(contents) ? contents : JSON.stringify(contents),
      );
      return at(path);
    },
    edit(path, from, to) {
      const before = project.read(path);
      assert.notEqual(before.replace(from, to), before, `${path} does not hold ${from}`);
      project.write(path, before.replace(from, to));
    },
    options: (options) => project.write('.claude/hookline.json', options),
    git: (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trim(),
    commit(message) {
      project.git('add', '-A');
      project.git('commit', '-q', '--allow-empty', '-m', message);
      return project.git('rev-parse', 'HEAD');
    },
    log: (id = 's1') => readJsonl(at(`.claude/logs/session_${id}.jsonl`)),

    node: (args, options = {}) =>
      spawnSync(process.execPath, args, {
        cwd: root,
        encoding: 'utf8',
        timeout: 120_000,
        maxBuffer: 1 << 28,
        ...options,
        env: { ...env, ...options.env },
      }),
    /** Runs the command and expects it to succeed. */
    cli(...args) {
      const { status, stdout, stderr } = project.node([CLI, ...args]);
      assert.equal(status, 0, stderr + stdout);
      return stdout;
    },
    /** Runs the command, expects it to fail, and gives all that it said. */
    cliFails(...args) {
      const { status, stdout, stderr } = project.node([CLI, ...args]);
      assert.equal(status, 1, stderr + stdout);
      return stderr + stdout;
    },
    install: (...args) => project.cli('init', ...args),

    transcriptOf: (id = 's1') => join(home, 'transcripts', `${id}.jsonl`),
    /** A recorded payload for this project, with `fields` laid over it. */
    event(name, fields = {}) {
      const ofKind = RECORDED.filter((event) => event.hook_event_name === name);
      const recorded = ofKind.find((event) => event.tool_name === fields.tool_name) ?? ofKind[0];
      const session_id = fields.session_id ?? 's1';
      return { ...recorded, session_id, transcript_path: project.transcriptOf(session_id), cwd: root, ...fields };
    },
    /** Sends an event as the client does. No script may fail, unless `faulty` expects it. */
    fire(name, fields = {}, { only, env: extra, faulty, cwd } = {}) {
      const input = JSON.stringify(project.event(name, fields));
      const result = project.node(launchArgs(name, only), {
        input,
        cwd: cwd ?? root,
        env: { CLAUDE_PROJECT_DIR: root, ...extra },
      });
      return answerOf(result, faulty);
    },
    /** Like `fire`, without waiting: gives the child and a promise of the answer. */
    start(name, fields = {}, { only, env: extra, faulty } = {}) {
      const child = spawn(process.execPath, launchArgs(name, only), {
        cwd: root,
        env: { ...env, CLAUDE_PROJECT_DIR: root, ...extra },
      });
      child.stdin.on('error', () => {}).end(JSON.stringify(project.event(name, fields)));
      const answer = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
        ([stdout, stderr, [status, signal]]) => (signal ? undefined : answerOf({ status, stdout, stderr }, faulty)),
      );
      return { child, answer };
    },
  };
  return project;
}

function answerOf({ status, stdout, stderr }, faulty) {
  assert.equal(status, 0, stderr);
  const output = stdout.startsWith('{') ? JSON.parse(stdout) : {};
  if (!faulty)
    assert.equal(stderr + (output.systemMessage?.startsWith('Hookline is off') ? output.systemMessage : ''), '');
  return {
    stdout,
    stderr,
    output,
    context: output.hookSpecificOutput?.additionalContext ?? '',
    denial: output.hookSpecificOutput?.permissionDecisionReason ?? '',
    block: output.decision === 'block' ? output.reason : '',
    notice: output.systemMessage ?? '',
  };
}

export function filesUnder(folder) {
  return fs
    .readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => fs.lstatSync(path).isFile());
}

/** A process that stands in for a client until it is killed. */
export function fakeClient(...flags) {
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume()', '--', ...flags], {
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  child.unref();
  child.stdin.unref();
  return {
    env: { CLAUDE_PID: String(child.pid) },
    async kill() {
      child.ref();
      child.kill('SIGKILL');
      await once(child, 'exit');
    },
  };
}

export function includesAll(text, ...parts) {
  for (const part of parts)
    assert.ok(text.includes(part), `Expected ${JSON.stringify(part)} in:\n${text.slice(-2500)}`);
}

export function includesNone(text, ...parts) {
  for (const part of parts) assert.ok(!text.includes(part), `Did not expect ${JSON.stringify(part)} in:\n${text}`);
}
