/** Drives a Ralph run in this process, with the events that the client sends. Files, git and checks are real. */
import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { wiringOf } from '../../bin/support/install/settings.ts';
import { endedRuns, openRuns } from '../../lib/features/ralph/index.ts';
import { openProject } from '../../lib/project.ts';
import { dispatch } from '../../lib/runtime/dispatch.ts';
import { parseEvent } from '../../lib/runtime/events.ts';
import { readEntries, TEMPLATE } from '../../lib/runtime/wiring.ts';
import { makeProject, projectAt } from './project.ts';

const wiring = wiringOf(readEntries(TEMPLATE));
const PATH = process.env.PATH;

export const TEST = "test('adds', () => {\n  assert.equal(add(1, 2), 3);\n});\n";
export const SKIPPED = TEST.replace('test(', 'test.skip(');

export function ralphIn(files, settings = {}) {
  const project = makeProject({ files, ...settings });
  const client = { session_id: 's1', cwd: project.root };
  /** Variables that a test adds to the hooks' environment. */
  const env = {};
  let serial = 0;

  async function send(name, fields = {}) {
    for (const key of Object.keys(process.env)) delete process.env[key];
    Object.assign(process.env, { PATH, HOME: project.home, CLAUDE_PROJECT_DIR: project.root }, env);
    const scripts = wiring[name]
      .filter((script) => /^ralph|recovery|outcome/.test(script))
      .map((script) => ({
        name: script,
        file: script,
        isAsShipped: true,
        load: () => import(`../../hooks/${script}.ts`),
      }));
    const { output, warnings } = await dispatch(parseEvent(project.event(name, { ...client, ...fields })), { scripts });
    assert.deepEqual(warnings, []);
    const answer = JSON.parse(output || '{}');
    const { systemMessage = '', reason = '', terminalSequence, hookSpecificOutput: specific = {} } = answer;
    const { additionalContext: context = '', permissionDecisionReason: denial, updatedInput: input } = specific;
    return { notice: systemMessage, block: reason, context, denial, input, terminalSequence };
  }

  /** Launches a background worker. `isolation: 'worktree'` gives it a tree of its own, as the client would. */
  async function launch(task, input = {}, response = { status: 'async_launched' }) {
    const agent_id = `a${++serial}`;
    const call = {
      tool_name: 'Agent',
      tool_use_id: `t${serial}`,
      tool_input: { prompt: `Ralph task ${task}`, ...input },
    };
    const { denial, input: given } = await send('PreToolUse', call);
    if (denial) return undefined;
    const cwd = input.isolation ? worktree(`agent-${agent_id}`) : client.cwd;
    if (response) await send('PostToolUse', { ...call, tool_response: { ...response, agentId: agent_id } });
    const tree = projectAt(cwd, project.home);
    async function use(tool_name, tool_input, action) {
      await send('PreToolUse', { agent_id, cwd, tool_name, tool_input });
      await action?.();
      await send('PostToolUse', { agent_id, cwd, tool_name, tool_input });
    }
    return {
      agent_id,
      call,
      tree,
      prompt: given?.prompt,
      write: (path, text) => use('Write', { file_path: tree.at(path) }, () => tree.write(path, text)),
      use,
      bash: (command, action) => use('Bash', { command }, action),
      end: async (last_assistant_message = 'RALPH: DONE') =>
        (await send('SubagentStop', { agent_id, cwd, last_assistant_message })).notice,
    };
  }

  function worktree(name) {
    project.git('worktree', 'add', '-q', '-b', `worktree-${name}`, `.claude/worktrees/${name}`);
    return project.at('.claude/worktrees', name);
  }

  /** One whole attempt. Gives what the user is told. */
  async function attempt(task, written = {}, report = undefined, input = {}) {
    const worker = await launch(task, input);
    for (const [path, text] of Object.entries(written)) await worker.write(path, text);
    return worker.end(report);
  }

  const say = (prompt) => send('UserPromptSubmit', { prompt });
  const stored = () => openRuns(openProject(project.root))[0] ?? endedRuns(openProject(project.root))[0];
  return { project, client, env, send, say, launch, attempt, worktree, stored };
}

export const committedFiles = (project) => project.git('show', '--name-only', '--format=').split('\n');

export function writeHook(project, name, script) {
  chmodSync(project.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`), 0o755);
}

/** Gives the project a remote that is one commit ahead. */
export function pullable(project, files) {
  project.git('clone', '-q', '.', '../mate');
  const mate = projectAt(project.at('../mate'), project.home);
  for (const [path, text] of Object.entries(files)) mate.write(path, text);
  mate.commit('Mate');
  project.git('remote', 'add', '-f', 'origin', mate.root);
  project.git('branch', '-u', 'origin/main');
}
