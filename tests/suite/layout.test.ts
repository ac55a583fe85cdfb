/** Imports point one way: commands and hooks to features and the core, and features to the core. */
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { filesUnder, REPO } from '../support/project.ts';

const sources = ['hooks', 'lib', 'bin']
  .flatMap((folder) => filesUnder(join(REPO, folder)))
  .filter((file) => /\.(ts|[cm]js)$/.test(file))
  .map((file) => ({ path: relative(REPO, file), text: readFileSync(file, 'utf8') }));

const imports = sources.flatMap(({ path, text }) =>
  [...text.matchAll(/(?:^(?:import|export|\})[^'\n]* from |\b(?:import|require)\()'(\.[^']+)'/gm)].map(
    ([, target]) => ({
      from: path,
      to: join(dirname(path), target),
    }),
  ),
);

const featureOf = (path) => /^lib\/features\/([^/]+)\//.exec(path)?.[1];
const isCore = (path) => path.startsWith('lib/') && !featureOf(path);
const isEntry = (path) => /^lib\/features\/[^/]+\/index\.ts$/.test(path);
const offending = (isWrong) => imports.filter(isWrong).map(({ from, to }) => `${from} -> ${to}`);

test('the core knows no feature, command or hook', () => {
  assert.deepEqual(
    offending(({ from, to }) => isCore(from) && !isCore(to)),
    [],
  );
  const names = readdirSync(join(REPO, 'hooks')).map((file) => file.replace('.ts', ''));
  const naming = sources.filter(({ path, text }) => isCore(path) && names.some((name) => text.includes(name)));
  assert.deepEqual(
    naming.map(({ path }) => path),
    [],
  );
});

test("a hook imports the library by the package's name, and no other hook", () => {
  assert.deepEqual(
    offending(({ from }) => from.startsWith('hooks/')),
    [],
  );
});

test('a feature is reached through its entry file, and imports no command or hook', () => {
  assert.deepEqual(
    offending(({ from, to }) => featureOf(to) && featureOf(to) !== featureOf(from) && !isEntry(to)),
    [],
  );
  assert.deepEqual(
    offending(({ from, to }) => featureOf(from) && !to.startsWith('lib/')),
    [],
  );
});

test('no feature leads back to itself through another', () => {
  const usedBy = (feature) =>
    imports
      .filter(({ from }) => featureOf(from) === feature)
      .flatMap(({ to }) => featureOf(to) ?? [])
      .filter((other) => other !== feature);
  for (const feature of readdirSync(join(REPO, 'lib/features'))) {
    const reached = new Set(usedBy(feature));
    for (const other of reached) for (const next of usedBy(other)) reached.add(next);
    assert.ok(!reached.has(feature), feature);
  }
});

test('only lib/git.ts starts git', () => {
  // Git as the first argument of a call, the first word of a command array, or the start of a shell command.
  const startsGit =
    /[([]\s*['"`]git['"`]\s*[,)]|(?:\b(?:exec\w*|spawn\w*|runBounded)\(\s*['"`]|(?:\bexeca\w*|\$)`)git /;
  assert.deepEqual(
    sources.filter(({ text }) => startsGit.test(text)).map(({ path }) => path),
    ['lib/git.ts'],
  );
});

test('a feature reaches the clients only through their entry file', () => {
  assert.deepEqual(
    offending(({ from, to }) => featureOf(from) && to.startsWith('lib/clients/') && to !== 'lib/clients/index.ts'),
    [],
  );
});
