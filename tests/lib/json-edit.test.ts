import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { putJson, removeJson } from '../../lib/files/json-edit.ts';
import { parseJsonc } from '../../lib/files/jsonc.ts';

for (const [before, after] of [
  ['{"a":1}', '{"a":1,"b":2}'],
  ['{ "a": 1 }', '{ "a": 1, "b": 2 }'],
  ['{}\n', '{\n  "b": 2\n}\n'],
  ['{\r\n\t"a": 1\r\n}', '{\r\n\t"a": 1,\r\n\t"b": 2\r\n}'],
  ['{\n  "a": 1 // why, really\n}', '{\n  "a": 1, // why, really\n  "b": 2\n}'],
  ['{\n  "a": 1,\n}', '{\n  "a": 1,\n  "b": 2,\n}'],
  ['{\n  // nothing yet\n}', '{\n  // nothing yet\n  "b": 2\n}'],
]) {
  test(`a property is added to ${JSON.stringify(before)} in its style, and removed without a trace`, () => {
    assert.equal(putJson(before, ['b'], 2), after);
    assert.equal(removeJson(after, ['b']), before);
  });
}

test('an insertion changes only its own value, and a removal gives the bytes back', () => {
  const others = fc.dictionary(fc.stringMatching(/^k[a-z]{0,4}$/), fc.jsonValue({ maxDepth: 2 }));
  const layout = fc.tuple(fc.constantFrom('', ' ', '    ', '\t'), fc.constantFrom('\n', '\r\n'));
  const property = fc.property(others, fc.array(fc.nat()), fc.nat(12), layout, (rest, list, index, [indent, eol]) => {
    const text = JSON.stringify({ list, ...rest }, null, indent).replaceAll('\n', eol);
    const at = Math.min(index, list.length);
    const edited = putJson(text, ['list', at], { added: [true] });
    assert.deepEqual(JSON.parse(edited), { ...JSON.parse(text), list: list.toSpliced(at, 0, { added: [true] }) });
    assert.equal(removeJson(edited, ['list', at]), text);
    assert.equal(removeJson(putJson(text, ['new', 'deep', -1], 1), ['new']), text);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('an error names the file and the line', () => {
  assert.throws(
    () => parseJsonc('{\n"a": 1\n"b": 2}', 'x.json'),
    /^Error: x\.json:3 is not valid JSON \(comma expected\)/,
  );
  assert.throws(() => parseJsonc('[]', 'x.json'), /must hold a JSON object/);
});
