import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { join, relative, resolve } from '../../lib/runtime/fast-paths.ts';
import { isoTime } from '../../lib/text.ts';

const piece = fc.constantFrom('/', '/a', '/a', '/b', '/.c', 'a', '.', '..', '/.', '/..', '...', ' ');
const paths = fc.array(piece, { maxLength: 4 }).map((pieces) => pieces.join(''));

for (const [name, fast, lengths] of [
  ['join', join, { maxLength: 4 }],
  ['resolve', resolve, { maxLength: 4 }],
  ['relative', relative, { minLength: 2, maxLength: 2 }],
]) {
  test(`${name} gives what node:path gives`, () => {
    const agrees = (args) => assert.equal(fast(...args), path[name](...args));
    fc.assert(fc.property(fc.array(paths, lengths), agrees), { seed: 1, numRuns: 5000 });
  });
}

test('isoTime gives what toISOString gives', () => {
  const dates = fc.date({ min: new Date(0), max: new Date('2999-01-01'), noInvalidDate: true });
  fc.assert(
    fc.property(dates, (date) => assert.equal(isoTime(date), date.toISOString())),
    { seed: 1 },
  );
});

test("each export of the toolchains' entry in camel case is a function, as the bundler assumes", async () => {
  const exports = Object.entries(await import('../../lib/toolchains/index.ts'));
  assert.deepEqual(
    exports.filter(([name, value]) => /^[a-z]/.test(name) && typeof value !== 'function'),
    [],
  );
});
