/** Writes transcripts record by record, in the shapes that the client writes. */
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';

let serial = 0;

export function transcript(project, id = 's1', file = project.transcriptOf(id), common = {}) {
  mkdirSync(dirname(file), { recursive: true });
  const writer = {
    file,
    record(fields) {
      const timestamp = new Date(Date.now() + ++serial).toISOString();
      const base = {
        parentUuid: null,
        isSidechain: false,
        uuid: `u${serial}`,
        timestamp,
        cwd: project.root,
        sessionId: id,
      };
      appendFileSync(file, `${JSON.stringify({ ...base, ...common, ...fields })}\n`);
      return writer;
    },
    prompt: (content, fields) => writer.record({ type: 'user', message: { role: 'user', content }, ...fields }),
    reply: (content, usage = { input_tokens: 10, output_tokens: 1 }, messageId = `msg_${++serial}`) =>
      writer.record({ type: 'assistant', message: { id: messageId, role: 'assistant', content, usage } }),
    say: (text) => writer.reply([{ type: 'text', text }]),
    tool(name, input, content = 'ok', { error = false, details, callId = `toolu_${++serial}` } = {}) {
      writer.reply([{ type: 'tool_use', id: callId, name, input }]);
      return writer.prompt([{ type: 'tool_result', tool_use_id: callId, content, is_error: error }], {
        toolUseResult: details,
      });
    },
    edit: (path, change = { old_string: 'a', new_string: 'b' }) =>
      writer.tool('Edit', { file_path: project.at(path), ...change }),
    pass: (command, output = 'ok') => writer.tool('Bash', { command }, output),
    fail: (command, output = 'boom') => writer.tool('Bash', { command }, `Exit code 1\n${output}`, { error: true }),
    task: (taskId, subject) =>
      writer.tool('TaskCreate', { subject }, `Task #${taskId} created successfully`, {
        details: { task: { id: taskId, subject } },
      }),
    finish: (taskId) => writer.tool('TaskUpdate', { taskId, status: 'completed' }),
    agent: (subagent_type, report, agentId = `a${++serial}`) =>
      writer.tool('Agent', { subagent_type, description: 'Work', prompt: 'Do it' }, [{ type: 'text', text: report }], {
        details: { status: 'completed', agentId, content: [{ type: 'text', text: report }] },
      }),
    launch: (subagent_type, agentId) =>
      writer.tool(
        'Agent',
        { subagent_type, description: 'Work', prompt: 'Do it' },
        'Async agent launched successfully.',
        {
          details: { isAsync: true, status: 'async_launched', agentId },
        },
      ),
    notify: (agentId, report, status) => writer.prompt(notification(agentId, report, status)),
    subagent: (agentId) =>
      transcript(project, id, file.replace(/\.jsonl$/, `/subagents/agent-${agentId}.jsonl`), {
        isSidechain: true,
        agentId,
      }),
  };
  return writer;
}

export const notification = (agentId, report, status = 'completed') =>
  `<task-notification>\n<task-id>${agentId}</task-id>\n<status>${status}</status>\n<result>${report}</result>\n</task-notification>`;
