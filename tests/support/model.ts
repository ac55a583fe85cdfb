/** A scripted stand-in for the Messages API, on loopback. It keeps every request, so tests can see what the model was told. */
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

export const call = (name, input) => ({ type: 'tool_use', name, input });
export const bash = (command) => call('Bash', { command });
export const agent = (prompt, extra = {}) =>
  call('Agent', { description: 'Delegated work', subagent_type: 'general-purpose', prompt, ...extra });

/** The two replies that write a plan to the file that the client names, and ask for its approval. */
export const approvePlan = (content) => [
  ({ text }) => call('Write', { file_path: /\/\S*\/plans\/[\w-]+\.md/.exec(text)[0], content }),
  call('ExitPlanMode', {}),
];

/** Every string in a value, joined: what the model read, without JSON escapes in the way. */
export function textOf(value) {
  if (typeof value === 'string') return value;
  return value && typeof value === 'object' ? Object.values(value).map(textOf).join('\n') : '';
}

/**
 * `main` and each list in `agents` are replies in order: a string, a tool call, an array of those, or a function of
 * the request that returns one. An agent's list is picked by its key occurring in the agent's first message.
 * An array may carry `inputTokens`, to fill the context window. A thread that has run out of replies says "Done.", or the closing line that Ralph asks for.
 */
export async function startModel({ main = [], agents = {}, summary = 'A summary that leaves everything out.' } = {}) {
  const threads = { ...agents, main };
  const positions = {};
  const requests = [];

  const server = createServer(async (incoming, response) => {
    if (!incoming.url.startsWith('/v1/messages') || incoming.url.includes('count_tokens')) {
      return response.writeHead(404).end('{}');
    }
    const body = await json(incoming);
    const thread = threadOf(body, incoming.headers, Object.keys(agents));
    const turn = body.messages.findLastIndex((message) => message.role === 'assistant') + 1;
    const request = { thread, body, text: textOf(body.messages), latest: textOf(body.messages.slice(turn)) };
    requests.push(request);

    positions[thread] ??= 0;
    const step = thread === 'summary' ? `<summary>${summary}</summary>` : threads[thread]?.[positions[thread]++];
    const lastWords = request.text.includes('"RALPH: DONE", or') ? 'RALPH: DONE' : 'Done.';
    const reply = (typeof step === 'function' ? await step(request) : step) ?? lastWords;
    stream(response, body.model, [reply].flat(), reply.inputTokens);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

function threadOf(body, headers, words) {
  if (/create a detailed summary/i.test(textOf(body.messages.slice(-2)))) return 'summary';
  if (!body.tools?.length) return 'aside';
  if (!headers['x-claude-code-agent-id']) return 'main';
  return words.find((word) => textOf(body.messages[0]).includes(word)) ?? 'unscripted';
}

function stream(response, model, blocks, input_tokens = 100) {
  const send = (type, data) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  const usage = { input_tokens, output_tokens: 1, cache_read_input_tokens: 7, cache_creation_input_tokens: 3 };
  const id = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '').slice(0, 24)}`;

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send('message_start', { message: { id: id('msg'), type: 'message', role: 'assistant', model, content: [], usage } });
  blocks.forEach((block, index) => {
    const [content_block, delta] =
      typeof block === 'string'
        ? [
            { type: 'text', text: '' },
            { type: 'text_delta', text: block },
          ]
        : [
            { ...block, id: id('toolu'), input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
          ];
    send('content_block_start', { index, content_block });
    send('content_block_delta', { index, delta });
    send('content_block_stop', { index });
  });
  const stop_reason = blocks.some((block) => typeof block !== 'string') ? 'tool_use' : 'end_turn';
  send('message_delta', { delta: { stop_reason }, usage: { output_tokens: 20 } });
  send('message_stop', {});
  response.end();
}
