/** Many processes append to one file while some are killed. Run as a program, it is one of the writers. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { withLock } from '../../lib/files/lock.ts';
import { ownFolder } from '../../lib/files/own.cjs';
import { appendRecords, appendWhileLocked, newCursor, readRecords } from '../../lib/files/records.ts';

const self = fileURLToPath(import.meta.url);
const isLarge = (index) => index % 20 === 7;
const bodyOf = (writer, index) => `${writer}é部署🙂${index}`.repeat(isLarge(index) ? 65_000 : 20);

export async function appendStress(file, { writers, entries, killed, wrapperOf = (_writer) => [] }) {
  ownFolder(dirname(file), '.');
  const acknowledged = new Set();
  const run = async (writer) => {
    const [program, ...args] = [...wrapperOf(writer), process.execPath, '--import', 'tsx', self, file, writer, entries];
    const child = spawn(program, args, {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const closed = once(child, 'close');
    const fatal = writer < killed ? 7 + 20 * (writer % Math.floor(entries / 20)) : -1;
    for await (const line of createInterface({ input: child.stdout })) {
      if (line === `writing ${fatal}`) child.kill('SIGKILL');
      if (line.startsWith('done')) acknowledged.add(`${writer} ${line.slice(5)}`);
    }
    const [code, signal] = await closed;
    assert.ok(code === 0 || (signal && writer < killed), `writer ${writer} ended with ${code ?? signal}`);
    return signal;
  };
  const signals = await Promise.all(Array.from({ length: writers }, (_, writer) => run(writer)));
  appendRecords(file, [{ writer: -1, index: 0, body: bodyOf(-1, 0) }]);

  const cursor = newCursor();
  const seen = new Set();
  for (const { writer, index, body } of readRecords(file, cursor)) {
    assert.ok(!seen.has(`${writer} ${index}`), 'an entry was doubled');
    assert.ok(body === bodyOf(writer, index), 'an entry was mixed');
    seen.add(`${writer} ${index}`);
  }
  assert.deepEqual(
    [...acknowledged].filter((key) => !seen.has(key)),
    [],
    'acknowledged entries were lost',
  );
  assert.equal(cursor.damaged, 0);
  return { acknowledged: acknowledged.size, killed: signals.filter(Boolean).length };
}

if (process.argv[1] === self) {
  const [file, writer, entries] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
  ownFolder(dirname(file), '.');
  for (let index = 0; index < entries; index++) {
    const record = { writer, index, body: bodyOf(writer, index) };
    // This is `appendRecords`, with a word from inside the lock so that a kill lands on the write.
    const write = () => {
      if (isLarge(index)) writeSync(1, `writing ${index}\n`);
      appendWhileLocked(file, [record]);
    };
    withLock(file, write, 120_000);
    writeSync(1, `done ${index}\n`);
  }
}
