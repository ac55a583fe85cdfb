/** Seeded, made-up experiments, to see how often the report names a lane. */
import { compareLanes } from '../../bin/support/report/lanes.ts';

function randomFrom(seed) {
  let state = seed;
  const uniform = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state + 0.5) / 2 ** 32;
  };
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

/**
 * Tasks differ in difficulty and size. `knack` is how much a lane happens to suit a task, which all its repeats of that
 * task share. With `edge`, the first lane is really better: by that much in log odds, and in cost and time by a factor.
 */
function runsOf({ uniform, normal }, { lanes, tasks, repeats, knack = 1, edge = 0, timeouts = 0 }) {
  const times = (count, make) => Array.from({ length: count }, (_, n) => make(n)).flat();
  const cell = (task, lane, ease, size) => {
    const lead = lane === 0 ? edge : 0;
    const odds = Math.exp(ease + 1.5 * knack * normal() + lead);
    const [cost, time] = times(2, () => size + 0.4 * knack * normal() - lead / 4);
    return times(repeats[lane] ?? repeats, () => ({
      lane: `lane${lane}`,
      task: `task${task}`,
      outcome: uniform() < odds / (1 + odds) ? 'succeeded' : 'failed',
      cost_usd: uniform() < timeouts ? null : Math.exp(cost + 0.4 * normal()),
      active_seconds: 100 * Math.exp(time + 0.4 * normal()),
      tokens: null,
    }));
  };
  return times(tasks, (task) => {
    const [ease, size] = [1.5 * normal(), normal()];
    return times(lanes, (lane) => cell(task, lane, ease, size));
  });
}

/** The share of experiments with a winner, a cheaper lane and a faster one. `pooled` hides the tasks from the report. */
export function simulate(design, experiments) {
  const random = randomFrom(16);
  const named = { winner: 0, cheaper: 0, faster: 0 };
  for (let n = 0; n < experiments; n++) {
    const runs = runsOf(random, design);
    const compared = compareLanes(design.pooled ? runs.map((run) => ({ ...run, task: null })) : runs);
    for (const claim of Object.keys(named)) if (compared[claim]) named[claim]++;
  }
  return Object.fromEntries(Object.entries(named).map(([claim, times]) => [claim, times / experiments]));
}
