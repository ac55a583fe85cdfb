/**
 * `npx tsx tests/bench/verify-commits.ts CLONE CHECK [COMMIT...]` judges each of the last 200 commits of a clone against
 * its parent, with its message as the task. It checks them out in that clone, so use one that you can spare.
 */
import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { verifyIn } from '../support/verify.ts';

const [folder, check, ...named] = process.argv.slice(2);
const git = (...args) => execFileSync('git', args, { cwd: folder, encoding: 'utf8' }).trim();
const head = git('rev-parse', 'HEAD');
const commits = named.length ? named : git('log', '--no-merges', '-200', '--format=%h').split('\n');
const totals = { verified: 0, unverified: 0, held: 0, failed: 0, runs: 0 };

for (const commit of commits) {
  git('checkout', '--quiet', '--force', '--detach', commit);
  const task = git('log', '-1', '--format=%B');
  const { verdict, reason, runs } = await verifyIn(resolve(folder), { ref: 'HEAD^', check, task });
  totals[verdict]++;
  totals.runs += runs.length;
  console.log([commit, verdict, runs.length, task.split('\n')[0], reason].join('\t'));
}
git('checkout', '--quiet', '--force', '--detach', head);
console.log(totals);
