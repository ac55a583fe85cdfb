/** Times whole processes against bare `node`, taking turns so that the machine's mood hits all alike. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { execa } from 'execa';
import { TSX } from '../support/project.ts';

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Milliseconds for one run. A project's environment never has NODE_EXTRA_CA_CERTS. */
export function timed(project, args, input = '', stderr = /^$/) {
  const started = performance.now();
  const result = project.node(args, { input, env: { CLAUDE_PROJECT_DIR: project.root } });
  const milliseconds = performance.now() - started;
  assert.match(result.stderr, stderr);
  assert.equal(result.status, 0);
  return { milliseconds, stdout: result.stdout };
}

/** One run, with its peak resident memory in MB. */
export function weighed(project, args, input, stderr) {
  const probe = project.write(
    '../peak.cjs',
    "process.on('exit', () => require('fs').writeFileSync(__filename + '.txt', String(process.resourceUsage().maxRSS)));",
  );
  const run = timed(project, ['--require', probe, ...args], input, stderr);
  return { ...run, megabytes: Number(project.read(`${probe}.txt`)) / 1024 };
}

/**
 * `fields` may be a function of the round. `expect` checks each output, so that a hook cannot be fast by doing nothing.
 * The `tsx` baseline runs the same scripts as the client would run separate commands: all at once, a process each.
 */
export async function timeEvent(project, { event, fields = {}, rounds = 61, expect = /^$/, after, withTsx = true }) {
  const [launcher, ...names] = project.launchArgs(event);
  const empty = project.write('../empty.cjs', '');
  const inputOf = (round) =>
    JSON.stringify(project.event(event, typeof fields === 'function' ? fields(round) : fields));
  const [bare, ours, tsx] = [[], [], []];
  for (let round = 0; round < rounds; round++) {
    const input = inputOf(round);
    bare.push(timed(project, [empty], input).milliseconds);
    const run = timed(project, [launcher, ...names], input);
    assert.match(run.stdout, expect);
    ours.push(run.milliseconds);
    if (withTsx && round % 20 === 10) tsx.push(await timeSeparately(project, names, input));
    after?.(round);
  }
  return { bare: median(bare), ours: median(ours), tsx: median(tsx) };
}

async function timeSeparately(project, names, input) {
  const options = {
    input,
    cwd: project.root,
    extendEnv: false,
    env: { ...project.env, CLAUDE_PROJECT_DIR: project.root },
  };
  const started = performance.now();
  await Promise.all(
    names.map((name) => execa(process.execPath, [TSX, join('.claude/hookline/hooks', `${name}.ts`)], options)),
  );
  return performance.now() - started;
}

/** Prints a figure, and fails the run if it is over its ceiling. */
export function report(label, value, unit, ceiling, note = '') {
  const isOver = value > ceiling;
  if (isOver) process.exitCode = 1;
  const limit = ceiling ? `${isOver ? 'OVER' : 'limit'} ${ceiling}${unit}` : '';
  console.log(
    `${label.padEnd(56)}${`${value.toFixed(value < 100 ? 2 : 0)}${unit}`.padStart(9)}  ${limit.padEnd(13)}${note}`,
  );
}

export async function reportEvent(project, label, ceiling, setup) {
  const { bare, ours, tsx } = await timeEvent(project, setup);
  const separately = tsx ? `; a tsx process each: ${(tsx / bare).toFixed(0)}×` : '';
  report(label, ours / bare, '×', ceiling, `${ours.toFixed(1)} ms, bare ${bare.toFixed(1)} ms${separately}`);
}
