import assert from 'node:assert/strict';
import { test } from 'node:test';
import { onlyReads, simpleCommands, withoutContents } from '../../lib/shell.ts';

const programsIn = (script) => simpleCommands(script).map(({ program }) => program);

test('a command is found inside any substitution, before the one that takes its output', () => {
  for (const word of ['$(rm a)', '"x $(rm a)"', '`rm a`', '<(rm a)', `$\{name:-$(rm a)}`, '$(cd src && rm a)']) {
    assert.deepEqual(programsIn(`echo ${word}`), ['rm', 'echo'], word);
    assert.equal(simpleCommands(`echo ${word}`).every(onlyReads), false, word);
  }
  assert.deepEqual(programsIn("out=$(npm test); echo '$(rm a)'"), ['npm', '', 'echo']);
});

test('pipes and redirections belong to the outer command', () => {
  const [ls, date, tee] = simpleCommands('{ ls | tee "$(date).txt"; } > out.txt');
  assert.deepEqual([ls.next, date.outputs, tee.outputs], [tee, [], ['out.txt']]);
});

test("a commit's message is no file's contents", () => {
  const commit = 'git commit -m "$(cat <<EOF\nAdd rows\nEOF\n)"';
  assert.equal(withoutContents(commit), commit);
});
