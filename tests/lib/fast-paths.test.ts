import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { join, relative, resolve } from '../../lib/runtime/fast-paths.ts';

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
