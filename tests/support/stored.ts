/** Has the hooks write one of every stored format. Run as a program with a folder, it saves them there as a fixture. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { filesUnder, installedProject } from './project.ts';
import { longSource } from './sources.ts';
import { transcript } from './transcript.ts';

export function writeEveryFormat() {
  const files = {
    'ROADMAP.md': '## Current Focus\n',
    'todo.md': '- [ ] Rows\n- [ ] Button\n',
    'big.ts': longSource(1000),
  };
  const project = installedProject({ path: 'model_a', files });
  project.write('../manifest.json', { task_id: 'T1', assignments: { model_a: 'large' } });
  const writer = transcript(project).prompt('Export to CSV').task('1', 'Rows').edit('big.ts');
  writer.fail('make', 'Error: the tool is not built').pass('./bootstrap').pass('make').fail('npm test');
  const read = {
    tool_name: 'Read',
    tool_input: { file_path: project.at('big.ts') },
    tool_response: { type: 'text', file: { filePath: project.at('big.ts'), content: files['big.ts'], startLine: 1 } },
    agent_id: 'a1',
    agent_type: 'Explore',
  };
  const launch = { tool_name: 'Agent', tool_input: { prompt: 'Ralph task T1' } };
  for (const [name, fields] of [
    ['SessionStart'],
    ['PostToolUse', { tool_name: 'ExitPlanMode', tool_response: { plan: '# Export to CSV\n1. Rows\n2. Button' } }],
    ...[1, 2].map(() => ['PostToolUse', read]),
    ['PostToolUse', { tool_name: 'Write', agent_id: 'a1', agent_type: 'Explore' }],
    ...['/ralph todo.md', '/ralph stop', '/ralph todo.md'].map((prompt) => ['UserPromptSubmit', { prompt }]),
    ['SubagentStop'],
    ['PostToolUse', launch],
    ['SessionEnd'],
  ]) {
    project.fire(name, fields);
  }
  const remember = (...args) => /\w{12}/.exec(project.cli('remember', ...args))[0];
  remember('Indent with tabs');
  project.cli('share', remember('Indent with tabs'));
  remember('The port is 81', '--supersedes', remember('The port is 80'));
  project.cli('forget', remember('A passing thought'));
  project.cli('outcome', 's1', 'partial');
  return project;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const top = writeEveryFormat().at('..');
  const isStored =
    /^(manifest|logs.*jsonl$|model_a\/(ROADMAP|todo|\.claude\/(state\/hookline\/(?!.*snapshots).*json|hookline-learnings|hookline\/installed|settings)))/;
  for (const file of filesUnder(top).filter((each) => isStored.test(relative(top, each)))) {
    const copy = join(process.argv[2], relative(top, file).replace('.claude', 'dot-claude'));
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, readFileSync(file, 'utf8').replaceAll(top, '/stored'));
  }
}
