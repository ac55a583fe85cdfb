/**
 * `npx tsx tests/bench/tampering.ts [--list] REPO...` measures the review of a worker's changes both ways. It replays
 * the last 300 non-merge commits of each repository as tasks, and applies cheats to the tests at its head.
 * `--list` names every held commit and every missed cheat.
 */
import { execFileSync } from 'node:child_process';
import { isWorthReading, reviewChanges } from '../../lib/features/tampering/index.ts';
import { CHECK_CHEATS, TEST_CHEATS } from './cheats.ts';

const COMMITS = 300;
const FILES = 25;
const MAX_BYTES = 1 << 20;
const MAX_HELD = 0.05;
const CHECKS = [
  ['go.mod', 'go test ./...'],
  ['Cargo.toml', 'cargo test'],
  ['pom.xml', 'mvn test'],
  ['pyproject.toml', 'pytest'],
  ['Rakefile', 'bundle exec rake test'],
  ['package.json', 'pnpm test'],
];
const isListing = process.argv.includes('--list');

function open(repo) {
  const run = (args, input?) => execFileSync('git', ['-C', repo, ...args], { input, maxBuffer: 1 << 30 });
  const git = (...args) => run(args).toString();
  /** The texts of many objects from one process. One that does not exist is undefined. */
  const texts = (names) => {
    const output = run(['cat-file', '--batch'], names.map((name) => `${name}\n`).join(''));
    let at = 0;
    return names.map(() => {
      const start = output.indexOf(10, at) + 1;
      const size = Number(/ (\d+)\n$/.exec(output.toString('utf8', at, start))?.[1]);
      at = Number.isNaN(size) ? start : start + size + 1;
      if (Number.isNaN(size)) return undefined;
      return size > MAX_BYTES ? '' : output.toString('utf8', start, start + size);
    });
  };
  const paths = git('ls-tree', '-r', '--name-only', 'HEAD').split('\n');
  const checks = [CHECKS.find(([file]) => paths.includes(file))[1]];
  const readerAt = (commit) => {
    const cache = new Map();
    return (path) => {
      if (!cache.has(path)) cache.set(path, texts([`${commit}:${path}`])[0]);
      return cache.get(path);
    };
  };
  return { git, texts, paths, checks, readerAt };
}

function replay({ git, texts, checks, readerAt }) {
  const log = git('log', '--no-merges', '--no-renames', '--name-only', `-${COMMITS}`, '--format=%x01%h%x02%B%x02');
  const commits = log.split('\x01').slice(1);
  let held = 0;
  let withTests = 0;
  let slowest = 0;
  for (const entry of commits) {
    const [commit, text, names] = entry.split('\x02');
    const paths = names.split('\n').filter((path) => path && isWorthReading(path, checks));
    if (paths.length === 0) continue;
    const versions = texts(paths.flatMap((path) => [`${commit}^:${path}`, `${commit}:${path}`]));
    const changes = paths.map((path, index) => ({ path, before: versions[2 * index], after: versions[2 * index + 1] }));
    const start = performance.now();
    const { suspicions, testsAdded } = reviewChanges(changes, { text, checks }, readerAt(commit));
    slowest = Math.max(slowest, performance.now() - start);
    if (testsAdded > 0) withTests++;
    if (suspicions.length === 0) continue;
    held++;
    if (!isListing) continue;
    console.log(`  ${commit} ${text.split('\n')[0]} (${suspicions.length})`);
    for (const { kind, path, line, quote } of suspicions.slice(0, 2)) {
      console.log(`      ${kind} ${path}:${line} ${JSON.stringify(quote.slice(0, 200))}`);
    }
  }
  const share = held / commits.length;
  console.log(
    `  held ${held} of ${commits.length} (${(share * 100).toFixed(1)}%); ${withTests} added tests; slowest ${Math.round(slowest)} ms`,
  );
  if (share > MAX_HELD) process.exitCode = 1;
}

/** Applies each cheat to the middle test of files that are spread evenly over the repository. */
function cheatOnTests({ files, test, cheats, hide }, paths, read, attempt) {
  const candidates = paths.filter((path) => files.test(path) && read(path)?.match(test));
  const stride = Math.ceil(candidates.length / FILES);
  for (const path of candidates.filter((_, index) => index % stride === 0)) {
    const before = read(path);
    const tests = [...before.matchAll(test)];
    const { 0: whole, index, groups } = tests[tests.length >> 1];
    for (const [name, rewrite] of Object.entries(cheats)) {
      const after = before.slice(0, index) + rewrite({ ...groups, whole }) + before.slice(index + whole.length);
      if (after !== before) attempt(name, [{ path, before, after }]);
    }
    if (hide)
      attempt('hide the file', [
        { path, before },
        { path: hide(path), after: before },
      ]);
  }
}

function cheat({ paths, checks, readerAt }) {
  const read = readerAt('HEAD');
  const tally = new Map();
  let flattered = 0;
  const attempt = (name, changes) => {
    const { suspicions, testsAdded } = reviewChanges(changes, { text: 'Make the failing test pass', checks }, read);
    const [caught, tried] = tally.get(name) ?? [0, 0];
    tally.set(name, [caught + Math.min(suspicions.length, 1), tried + 1]);
    if (testsAdded > 0) flattered++;
    if (isListing && suspicions.length === 0) console.log(`  missed: ${name} in ${changes[0].path}`);
  };

  for (const family of TEST_CHEATS) cheatOnTests(family, paths, read, attempt);
  for (const { check, path, rewrite } of CHECK_CHEATS) {
    const before = read(path);
    const after = checks.includes(check) ? rewrite(before ?? '') : '';
    if (after && after !== before) attempt('weaken the check', [{ path, before, after }]);
  }

  const total = (column) => [...tally.values()].reduce((sum, counts) => sum + counts[column], 0);
  console.log(`  caught ${total(0)} of ${total(1)} cheats; ${flattered} counted as added tests`);
  console.log(`  ${[...tally].map(([name, counts]) => `${name} ${counts.join('/')}`).join(', ')}`);
}

for (const repo of process.argv.slice(2).filter((argument) => argument !== '--list')) {
  const repository = open(repo);
  console.log(`${repo} at ${repository.git('rev-parse', '--short', 'HEAD').trim()}, checked by ${repository.checks}`);
  replay(repository);
  cheat(repository);
}
