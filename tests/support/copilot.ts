/** Runs the real Copilot CLI offline in a temporary project, against a model on loopback that makes one shell call. */
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';

/** Gives what the model was told of its call. */
export async function runCopilot(project, command) {
  let result = '';
  const server = createServer(async (request, response) => {
    if (!request.url.endsWith('/chat/completions')) return response.writeHead(404).end('{}');
    const { messages } = await json(request);
    const answered = messages.findLast(({ role }) => role === 'tool');
    if (answered) result = JSON.stringify(answered.content);
    const call = { name: 'bash', arguments: JSON.stringify({ command, description: 'A test' }) };
    const delta = answered
      ? { content: 'Done.' }
      : { tool_calls: [{ index: 0, id: 'call_1', type: 'function', function: call }] };
    const choice = {
      index: 0,
      delta: { role: 'assistant', ...delta },
      finish_reason: answered ? 'stop' : 'tool_calls',
    };
    const chunk = { id: 'reply', object: 'chat.completion.chunk', model: 'scripted', choices: [choice] };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const program = createRequire(import.meta.url).resolve(`@github/copilot-${process.platform}-${process.arch}`);
  const env = {
    ...project.env,
    COPILOT_OFFLINE: 'true',
    COPILOT_ALLOW_ALL: 'true',
    COPILOT_MODEL: 'scripted',
    COPILOT_PROVIDER_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
  };
  try {
    await promisify(execFile)(program, ['-p', 'Run it'], { cwd: project.root, env, timeout: 120_000 });
    return result;
  } finally {
    server.closeAllConnections();
    server.close();
  }
}
