/** Which edits of a script merge with ours, and which collide although they touch other lines. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { settleEdits } from '../../bin/support/update/edits.ts';

const PATH = 'hooks/a.ts';
const BASE = `import { moved, reshaped } from '../lib/old.ts';

export default {
  options: { size: 1 },

  PreToolUse({ cwd, id }) {
    const steady = 1;
    // Theirs.
    const apart = 2;
    return [steady, apart];
  },

  Stop: (cwd) => moved(reshaped(helper(cwd))),
};

function helper(a: string) {}
`;
const OURS = BASE.replace("moved, reshaped } from '../lib/old.ts'", "fresh, reshaped } from '../lib/index.ts'")
  .replace('  options', "  tools: ['Read'],\n  options")
  .replace('{ cwd, id }', '{ id }')
  .replace('moved(', 'fresh(')
  .replace('a: string', 'a: number');

async function outcomeOf(text) {
  const { outcomes } = await settleEdits({
    installed: new Map([
      [PATH, BASE],
      ['lib/old.ts', 'export function moved() {}\nexport function reshaped(a: string) {}'],
    ]),
    shipped: new Map([
      [PATH, OURS],
      ['lib/index.ts', "export { fresh, moved, reshaped } from './new.ts';"],
      ['lib/new.ts', 'export function moved() {}\nexport function reshaped(a: number) {}\nexport const fresh = 1;'],
    ]),
    users: new Map([[PATH, { text, base: BASE }]]),
    take: [],
    unmergeable: [],
  });
  return outcomes[0];
}

test('edits that fit are merged, with the imports that they need', async () => {
  const both = (edit) => [edit(BASE), edit(OURS)];
  const withImport = (line) => OURS.replace('\n', `\n${line}\n`);
  for (const [theirs, expected] of [
    both((text) => text.replace('size: 1', 'size: 2')),
    both((text) => `// Top.\n${text}\nfunction last() {}\n`),
    both((text) => text.replace('// Theirs.', 'steady(id, "cwd"); // reshaped')),
    [`import * as fs from 'node:fs';\n${BASE}`, withImport("import * as fs from 'node:fs';")],
    [`${BASE}moved();\n`, `${withImport("import { moved } from '../lib/index.ts';")}moved();\n`],
  ]) {
    assert.equal((await outcomeOf(theirs)).text, expected);
  }
});

test('lines that would merge cleanly and then fail are a collision', async () => {
  for (const line of ['use(cwd);', 'reshaped("a");', 'helper("a");', 'if (arguments[0].tool_name) return;']) {
    assert.equal((await outcomeOf(BASE.replace('// Theirs.', line))).fate, 'kept', line);
  }
  assert.equal((await outcomeOf(`${BASE}const fresh = 2;\n`)).fate, 'kept');
});
