/** Works out which test became which, through moves and renames. */
import type { Test } from './find-tests.ts';
import { shareIn, squeezed, tokensOf, wordsOf } from './tokens.ts';

export interface Pairing {
  pairs: { was: Test; now: Test }[];
  gone: Test[];
  fresh: Test[];
}

/** From the surest sign that two tests are the same to the least sure. An empty key matches nothing. */
const KEYS: ((test: Test) => string)[] = [
  ({ path, suite, name, body }) => [path, suite, name, squeezed(body)].join('\0'),
  ({ path, suite, name }) => [path, suite, name].join('\0'),
  ({ name, body }) => [name, squeezed(body)].join('\0'),
  ({ body }) => squeezed(body),
  ({ name }) => wordsOf(name).join(' '),
];

export function pairTests(before: Test[], after: Test[]): Pairing {
  const pairs: Pairing['pairs'] = [];
  const gone = new Set(before);
  const fresh = new Set(after);
  const join = (was: Test, now: Test | undefined): void => {
    if (!now) return;
    pairs.push({ was, now });
    gone.delete(was);
    fresh.delete(now);
  };

  for (const keyOf of KEYS) {
    const waiting = indexBy([...fresh].reverse(), (test) => [keyOf(test)]);
    waiting.delete('');
    for (const was of gone) join(was, waiting.get(keyOf(was))?.pop());
  }

  const features = new Map([...gone, ...fresh].map((test) => [test, featuresOf(test)]));
  const featuresFor = (test: Test): Set<string> => features.get(test) ?? new Set();
  const holders = indexBy([...fresh], featuresFor);
  for (const was of gone) {
    const candidates = sharingRareFeatures(featuresFor(was), holders).filter((now) => fresh.has(now));
    const scored = candidates.map((now) => ({ now, score: likeness(featuresFor(was), featuresFor(now)) }));
    const [best] = scored.sort((a, b) => b.score - a.score);
    if (best && best.score >= MIN_LIKENESS) join(was, best.now);
  }
  return { pairs, gone: [...gone], fresh: [...fresh] };
}

const MIN_LIKENESS = 0.65;
const MAX_CANDIDATES = 20;

const featuresOf = ({ name, body }: Test): Set<string> => new Set([...tokensOf(body), ...wordsOf(name)]);

const likeness = (a: Set<string>, b: Set<string>): number => (shareIn(a, b) + shareIn(b, a)) / 2;

/** Comparing every test with every other would take quadratic time. */
function sharingRareFeatures(features: Set<string>, holders: Map<string, Test[]>): Test[] {
  const lists = [...features].map((feature) => holders.get(feature) ?? []).sort((a, b) => a.length - b.length);
  return [...new Set(lists.flatMap((list) => list.slice(0, MAX_CANDIDATES)))].slice(0, MAX_CANDIDATES);
}

function indexBy(tests: Test[], keysOf: (test: Test) => Iterable<string>): Map<string, Test[]> {
  const index = new Map<string, Test[]>();
  for (const test of tests) {
    for (const key of keysOf(test)) {
      const list = index.get(key) ?? [];
      list.push(test);
      index.set(key, list);
    }
  }
  return index;
}
