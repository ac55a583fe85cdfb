/** All that one tool call costs: each process that the settings start for it, before the tool and after. */
import { installedProject } from '../support/project.ts';
import { longSource } from '../support/sources.ts';
import { report, timeEvent } from './measure.ts';

const source = longSource(200);
const project = installedProject({ files: { 'src/a.ts': source, 'notes.md': 'Old\n' } });
project.commit('Install');
project.fire('SessionStart');

const file_path = project.at('src/a.ts');
const matches = 'src/a.ts:3:  total += Math.max(input, 0) * 0; // a line of work';
const change = { file_path: project.at('notes.md'), old_string: 'Old', new_string: 'New' };
const CALLS = [
  ['Read', 1.6, { file_path }, { type: 'text', file: { filePath: file_path, content: source } }],
  ['Grep', 1.6, { pattern: 'line of work', output_mode: 'content' }, { mode: 'content', content: matches }],
  ['Glob', 1.6, { pattern: '**/*.ts' }, { filenames: ['src/a.ts'], numFiles: 1 }],
  ['Bash', 3.3, { command: 'git status --short' }, { stdout: ' M notes.md', stderr: '' }],
  ['Edit', 3.3, change, { structuredPatch: [{ lines: ['-Old', '+New'] }] }],
];

const { hooks } = JSON.parse(project.read('.claude/settings.json'));
const startsFor = (event, tool) => hooks[event].some(({ matcher = '' }) => new RegExp(matcher).test(tool));

for (const [tool_name, ceiling, tool_input, tool_response] of CALLS) {
  const events = ['PreToolUse', 'PostToolUse'].filter((event) => startsFor(event, tool_name));
  let cost = 0;
  for (const event of events) {
    const fields = { tool_name, tool_input, tool_response: event === 'PostToolUse' ? tool_response : undefined };
    const { bare, ours } = await timeEvent(project, { event, fields, withTsx: false });
    cost += ours / bare;
  }
  report(`A whole call of ${tool_name}`, cost, '×', ceiling, events.join(' and '));
}
