/** Runs the real Codex in a temporary project, against a scripted model on loopback. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { json, text } from 'node:stream/consumers';
import { textOf } from './model.ts';
import { REPO } from './project.ts';

const exec = (code) => ({ type: 'custom_tool_call', name: 'exec', input: `text(await ${code})` });
export const shell = (cmd, more) => exec(`tools.exec_command(${JSON.stringify({ cmd, ...more })})`);
export const patch = (...lines) =>
  exec(`tools.apply_patch(${JSON.stringify(['*** Begin Patch', ...lines, '*** End Patch'].join('\n'))})`);
export const collaborate = (name, input) => ({
  type: 'function_call',
  namespace: 'collaboration',
  name,
  arguments: JSON.stringify(input),
});

/** Nothing else of this process's environment reaches Codex. */
export const codexEnv = ({ home }) => ({
  PATH: [join(REPO, 'node_modules', '.bin'), process.env.PATH].join(delimiter),
  HOME: home,
  CODEX_HOME: join(home, '.codex'),
});

/** Writes the user's config, in which the project is trusted and all that would use the network is off. */
export function configureCodex(project, { url = 'http://127.0.0.1', more = '' } = {}) {
  const off = ['apps', 'plugins', 'remote_plugin', 'daemon_auto_start', 'daemon_updates', 'in_app_updates'];
  project.write(
    join(project.home, '.codex', 'config.toml'),
    `model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
sandbox_workspace_write = { exclude_slash_tmp = true, exclude_tmpdir_env_var = true }
analytics = { enabled = false }
features = { ${off.map((name) => `${name} = false`).join(', ')} }
model_providers.mock = { name = "mock", base_url = "${url}/v1", wire_api = "responses" }
projects.${JSON.stringify(project.root)} = { trust_level = "trusted" }
${more}`,
  );
}

/** Does what the user does on Codex's start-up screen. */
export async function trustHooks(project) {
  const server = spawn('codex', ['app-server'], { cwd: project.root, env: codexEnv(project), timeout: 60_000 });
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  send({ id: 2, method: 'hooks/list', params: { cwds: [project.root] } });
  for await (const line of createInterface({ input: server.stdout })) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    server.stdin.end();
    const states = result.data[0].hooks.map(
      ({ key, currentHash }) => `hooks.state.${JSON.stringify(key)}.trusted_hash = "${currentHash}"`,
    );
    configureCodex(project, { more: states.join('\n') });
  }
}

/** Each reply is a text, a call, or a function of the request that gives one. Every request costs the same tokens. */
export async function startCodexModel({ main = [], agent = [] }) {
  const threads = { main: [...main], agent: [...agent] };
  const requests = [];
  const server = createServer(async (incoming, response) => {
    if (!incoming.url.endsWith('/responses')) return response.writeHead(404).end('{}');
    const { input } = await json(incoming);
    const thread = incoming.headers['x-openai-subagent'] ? 'agent' : 'main';
    const turn = input.findLastIndex(({ type, role }) => role === 'assistant' || type.endsWith('_call')) + 1;
    const request = { thread, text: textOf(input), latest: textOf(input.slice(turn)) };
    requests.push(request);

    const step = threads[thread].shift() ?? 'Done.';
    const reply = typeof step === 'function' ? await step(request) : step;
    const id = randomUUID();
    const item =
      typeof reply === 'string'
        ? { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: reply }] }
        : { ...reply, call_id: id };
    const usage = {
      input_tokens: 100,
      input_tokens_details: { cached_tokens: 60 },
      output_tokens: 10,
      total_tokens: 110,
    };
    const events = [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id, usage } },
    ];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  });
  // A test that fails before it closes the server must not keep its process alive.
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}

/** Gives the session's id and the model's requests. */
export async function runCodex(
  project,
  prompt,
  script = {},
  { cwd = '.', env, args = [], sandbox = 'workspace-write' } = {},
) {
  const model = await startCodexModel(script);
  configureCodex(project, { url: model.url });
  const flags = ['--json', '--dangerously-bypass-hook-trust', '--sandbox', sandbox, ...args];
  const child = spawn('codex', ['exec', ...flags, prompt], {
    cwd: project.at(cwd),
    env: { ...codexEnv(project), ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    timeout: 120_000,
  });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  model.close();
  assert.equal(code, 0, stderr + stdout);
  const { requests } = model;
  return {
    id: /"thread_id":"(.*?)"/.exec(stdout)[1],
    requests,
    main: requests.filter(({ thread }) => thread === 'main'),
  };
}
