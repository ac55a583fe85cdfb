/** Files as people really save them give the same result as clean ones. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sessionLog } from '../support/logs.ts';
import { includesAll, makeProject, readJsonl } from '../support/project.ts';

const FILES = {
  '../manifest.json': '{\n"task_id": "Tâche",\n"assignments": { "model_a": "m" }\n}\n',
  '.claude/hookline.json': '{\n"capture-session-event": { "summaryChars": 5 }\n}\n',
  '.claude/skills/cafe/SKILL.md': '---\ndescription: Prints the café menu\n---\n',
  'thoughts/ledgers/CONTINUITY_a.md': '## Goal\nOpen the café\n',
  'ROADMAP.md': '## Current Focus\n**Le café**\n## Planned\n- [ ] Crème\n',
  'todo.md': '- [x] Old\n- [ ] Brew café\n',
  'logs/session_theirs.jsonl': sessionLog('théirs', { calls: 3 }),
};
const crlf = (text) => text.replaceAll('\n', '\r\n');
const byHand = (text, path) => {
  if (path.endsWith('.json')) return `// mine\n${text.replace(/\n}/, ',\n}')}`;
  return text
    .replaceAll('\n', '\n\n')
    .replaceAll('- [', '* [')
    .replace('[x]', '[X]')
    .replace(/## .*/g, (title) => title.toUpperCase());
};

for (const [name, save] of Object.entries({
  'a BOM and CRLF': (text) => `\ufeff${crlf(text)}`,
  'UTF-16 from PowerShell': (text) => Buffer.from(`\ufeff${crlf(text)}`, 'utf16le'),
  'comments, trailing commas, blank lines, and other case and bullets': byHand,
})) {
  test(`files saved with ${name}`, () => {
    const project = makeProject({ path: 'model_a' });
    for (const [path, text] of Object.entries(FILES)) project.write(path, save(text, path));
    includesAll(project.fire('SessionStart').context, 'Open the café');
    includesAll(
      project.fire('UserPromptSubmit', { prompt: 'Print the cafe menu' }).context,
      'the cafe skill',
      'focus is "Le café"',
    );
    includesAll(project.fire('UserPromptSubmit', { prompt: '/ralph todo.md' }).context, '1/2 done', 'Brew café');
    project.fire('PostToolUseFailure');
    const { task_id, summary } = readJsonl(project.at('../logs/model_a/session_s1.jsonl')).at(-1);
    assert.deepEqual([task_id, summary], ['Tâche', 'pyth…']);
    const { sessions, damaged_lines } = JSON.parse(project.cli('report', '--json'));
    assert.deepEqual([sessions[0].session_id, sessions[0].tool_calls, damaged_lines], ['théirs', 3, 0]);
  });
}
