/** Runs the real Claude Code client in a temporary project, against a scripted model. */
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { startModel } from './model.ts';

/** The client under test: the development dependency, unless HOOKLINE_TEST_CLIENT names another binary. */
export function clientPath() {
  if (process.env.HOOKLINE_TEST_CLIENT) return process.env.HOOKLINE_TEST_CLIENT;
  const manifest = createRequire(import.meta.url).resolve(
    `@anthropic-ai/claude-code-${process.platform}-${process.arch}/package.json`,
  );
  return join(dirname(manifest), process.platform === 'win32' ? 'claude.exe' : 'claude');
}

/** Nothing else of this process's environment reaches the client. */
export const clientEnv = (home, url) => ({
  PATH: process.env.PATH,
  HOME: home,
  ANTHROPIC_BASE_URL: url,
  ANTHROPIC_API_KEY: 'dummy',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
});

/** Runs a command in a pid namespace of its own. */
export const IN_CONTAINER = ['unshare', '--pid', '--fork', '--mount-proc', '--kill-child'];
export const lacksNamespaces =
  spawnSync(IN_CONTAINER[0], [...IN_CONTAINER.slice(1), 'true']).status !== 0 &&
  'unshare cannot make a pid namespace here';

/**
 * Sends each prompt once the one before it is answered, approves every permission request (or lets `permit` decide),
 * and returns the model's requests and the client's messages. `onStart` gets the child, for tests that kill it.
 */
export async function runClient(project, prompts, script = {}, settings = {}) {
  const { args = [], mode = 'acceptEdits', tools = 'Bash,Read,Edit,Write,Agent', env, onStart, permit } = settings;
  const model = await startModel(script);
  const [program, ...lead] = [...(settings.isInContainer ? IN_CONTAINER : []), clientPath()];
  const child = spawn(
    program,
    [
      ...lead,
      ...[
        '-p',
        '--verbose',
        '--input-format',
        'stream-json',
        '--output-format',
        'stream-json',
        '--include-hook-events',
      ],
      // Without it, the headless client starts the servers of a cloned project's .mcp.json unasked.
      '--strict-mcp-config',
      ...['--permission-mode', mode, '--permission-prompt-tool', 'stdio', '--allowedTools', tools, ...args],
    ],
    { cwd: project.root, env: { ...clientEnv(project.home, model.url), ...env }, timeout: 120_000 },
  );
  const closed = once(child, 'close');
  onStart?.(child);

  const waiting = [prompts].flat();
  const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  const next = () =>
    waiting.length ? send({ type: 'user', message: { role: 'user', content: waiting.shift() } }) : child.stdin.end();
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  child.stdin.on('error', () => {});
  next();

  const messages = [];
  for await (const line of createInterface({ input: child.stdout })) {
    const message = JSON.parse(line);
    messages.push(message);
    if (message.type === 'result') next();
    if (message.type !== 'control_request') continue;
    // A user who takes their time must not hold up the other messages.
    Promise.resolve(permit?.(message.request)).then((choice) => {
      const response = choice ?? { behavior: 'allow', updatedInput: message.request.input };
      send({ type: 'control_response', response: { subtype: 'success', request_id: message.request_id, response } });
    });
  }
  const [code] = await closed;
  model.close();
  if (!onStart) assert.equal(code, 0, `The client failed: ${stderr}${JSON.stringify(messages.at(-1))}`);

  const hooks = messages.filter((message) => message.subtype === 'hook_response');
  return {
    id: messages.findLast((message) => message.session_id)?.session_id,
    requests: model.requests,
    main: model.requests.filter((request) => request.thread === 'main'),
    messages,
    hooks,
    /** What the hooks asked the client to show the user. */
    notices: hooks.flatMap((hook) => (hook.stdout?.startsWith('{') && JSON.parse(hook.stdout).systemMessage) || []),
  };
}
