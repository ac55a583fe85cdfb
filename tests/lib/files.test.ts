import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import * as z from 'zod/mini';
import { clearDeadLock, withLock } from '../../lib/files/lock.ts';
import { ownFolder } from '../../lib/files/own.cjs';
import { appendRecords, MAX_LINE_BYTES, newCursor, readRecords } from '../../lib/files/records.ts';
import { readState, updateState } from '../../lib/files/state.ts';
import { editText, readText } from '../../lib/files/text-file.ts';
import { processId } from '../../lib/processes.ts';
import { appendStress } from '../support/append-stress.ts';
import { tempFolder } from '../support/project.ts';

function fileWith(contents) {
  const file = join(ownFolder(tempFolder(), '.'), 'data.jsonl');
  if (contents !== undefined) fs.writeFileSync(file, contents);
  return file;
}

test('concurrent appends lose, double and mix nothing when writers are killed', async () => {
  const { acknowledged, killed } = await appendStress(fileWith(), { writers: 8, entries: 40, killed: 3 });
  assert.ok(acknowledged >= 5 * 40 && killed > 0);
});

for (const [name, before, after] of [
  ['cuts off a torn record', '{"a":1}\n{"b":"x', '{"a":1}\n'],
  ['cuts off a long torn record that is the whole file', `{"b":"${'x'.repeat(300_000)}`, ''],
  ['keeps a whole record that lacks its newline', '{"a":1}', '{"a":1}\n'],
  ['keeps a line that is not ours', 'a note', 'a note\n'],
]) {
  test(`an append ${name}`, () => {
    const file = fileWith(before);
    appendRecords(file, [{ c: 3 }]);
    assert.equal(fs.readFileSync(file, 'utf8'), `${after}{"c":3}\n`);
  });
}

const deadPid = spawnSync(process.execPath, ['-e', '']).pid;
for (const [name, contents, skip] of [
  ['a dead owner', `${deadPid}:1:abc\n`],
  ['a reused pid', `${process.ppid}:1:abc\n`, process.platform !== 'linux'],
  ['a creator that never signed it', ''],
  ['garbage', '\n\0\0'],
]) {
  test(`a lock is taken over from ${name}`, { skip }, () => {
    const file = fileWith();
    fs.writeFileSync(`${file}.lock`, contents);
    assert.equal(
      withLock(file, () => 'held'),
      'held',
    );
    assert.deepEqual(fs.readdirSync(dirname(file)), []);
  });
}

test('the lock of an owner in another container is respected, even under our own pid, until it is a minute old', () => {
  const file = fileWith();
  fs.writeFileSync(`${file}.lock`, `${process.pid}:1:abc:other.boot.namespace\n`);
  assert.throws(() => withLock(file, assert.fail, 50), /held by process/);
  const before = new Date(Date.now() - 61_000);
  fs.utimesSync(`${file}.lock`, before, before);
  assert.equal(
    withLock(file, () => 'taken'),
    'taken',
  );
});

test('a lock from an earlier boot of this machine is free at once', { skip: process.platform !== 'linux' }, () => {
  const file = fileWith();
  const { start, space } = processId(process.ppid);
  fs.writeFileSync(`${file}.lock`, `${process.ppid}:${start}:abc:${space.split('.').with(1, 'earlier').join('.')}\n`);
  assert.equal(
    withLock(file, () => 'taken', 50),
    'taken',
  );
});

test('a live owner keeps its lock, however old', () => {
  const file = fileWith();
  const owner = `${process.ppid}:${processId(process.ppid).start || 'unknown'}:abc\n`;
  fs.writeFileSync(`${file}.lock`, owner);
  fs.utimesSync(`${file}.lock`, 0, 0);
  assert.throws(() => withLock(file, assert.fail, 50), new RegExp(`held by process ${process.ppid}`));
  clearDeadLock(`${file}.lock`);
  assert.equal(fs.readFileSync(`${file}.lock`, 'utf8'), owner);
});

test('a release leaves alone a lock that is no longer ours', () => {
  const file = fileWith();
  withLock(file, () => fs.writeFileSync(`${file}.lock`, 'another\n'));
  assert.ok(fs.existsSync(`${file}.lock`));
  clearDeadLock(`${file}.lock`);
  assert.ok(!fs.existsSync(`${file}.lock`));
});

test('state keeps unknown fields, and a damaged file is set aside', () => {
  const file = fileWith('{"v":1,"later":true,"n":1}');
  const format = { name: 'count', version: 1, schema: () => z.object({ n: z.number() }) };
  updateState(file, format, (state) => ({ n: state.n + 1 }));
  assert.deepEqual(readState(file), { v: 1, later: true, n: 2 });
  fs.writeFileSync(file, '{"v":1,"n"');
  updateState(file, format, (state) => ({ n: state?.n ?? 0 }));
  assert.equal(fs.readFileSync(`${file}.damaged`, 'utf8'), '{"v":1,"n"');
});

test('records are read through a BOM, CRLF, blank, glued and damaged lines', () => {
  const cursor = newCursor();
  const file = fileWith(
    '\ufeff{"n":1}\r\n\n{"n":2,"s":"}{\\""}{"n":3}\nnonsense\n[1]\n{"x":"to{"parentUuid":null,"n":4}\n{"n":5}',
  );
  assert.deepEqual(
    [...readRecords(file, cursor)].map(({ n }) => n),
    [1, 2, 3, 4, 5],
  );
  assert.equal(cursor.damaged, 2);
  assert.deepEqual([...readRecords(fileWith(Buffer.from('\ufeff{"n":"é"}\r\n', 'utf16le')))], [{ n: 'é' }]);
});

test('a line past the limit is skipped, and a long one is read', () => {
  const line = (length) => `${JSON.stringify({ s: 'x'.repeat(length) })}\n`;
  const cursor = newCursor();
  const records = [...readRecords(fileWith(line(MAX_LINE_BYTES + 5) + line(2_000_000) + line(1)), cursor)];
  assert.deepEqual([records.map(({ s }) => s.length), cursor.damaged], [[2_000_000, 1], 1]);
});

test('a reader that resumes while the file grows sees each record once', () => {
  const file = fileWith();
  const property = fc.property(fc.array(fc.string({ unit: 'grapheme' })), fc.array(fc.nat(400)), (texts, cuts) => {
    const bytes = Buffer.from(texts.map((text) => `${JSON.stringify({ text })}\n`).join(''));
    const cursor = newCursor();
    const seen = [...cuts.sort((a, b) => a - b), bytes.length].flatMap((cut) => {
      fs.writeFileSync(file, bytes.subarray(0, cut));
      return [...readRecords(file, cursor)].map(({ text }) => text);
    });
    assert.deepEqual([seen, cursor.damaged], [texts, 0]);
  });
  fc.assert(property, { seed: 1 });
});

for (const [name, encode] of Object.entries({
  'UTF-8 with a BOM': (text) => Buffer.from(`\ufeff${text}`),
  'UTF-16LE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  'Windows-1252': (text) => Buffer.from(text, 'latin1'),
})) {
  test(`an edit keeps ${name}, the symlink and the mode`, () => {
    const file = fileWith(encode('café\r\n'));
    fs.chmodSync(file, 0o664);
    fs.symlinkSync(file, `${file}.link`);
    assert.equal(readText(file), 'café\r\n');
    assert.equal(
      editText(file, (text) => text),
      false,
    );
    editText(`${file}.link`, (text) => `${text}thé`);
    assert.deepEqual(fs.readFileSync(file), encode('café\r\nthé'));
    assert.equal(fs.statSync(file).mode & 0o777, 0o664);
  });
}
