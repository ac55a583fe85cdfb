/** How often a report names a lane, in 10,000 made-up experiments of each design. */
import { simulate } from '../support/simulation.ts';
import { report } from './measure.ts';

const CEILING = 5;

for (const [label, design, ceiling] of [
  ['Equal, 2 lanes, 7 tasks, 5 repeats', { lanes: 2, tasks: 7, repeats: 5 }, CEILING],
  ['Equal, 2 lanes, 20 tasks, 3 repeats', { lanes: 2, tasks: 20, repeats: 3 }, CEILING],
  ['Equal, 3 lanes, 20 tasks, 3 repeats', { lanes: 3, tasks: 20, repeats: 3 }, CEILING],
  ['Equal, 2 lanes, 1 task, 10 repeats', { lanes: 2, tasks: 1, repeats: 10, knack: 0 }, CEILING],
  ['Equal, 7 tasks, 5 repeats taken as independent', { lanes: 2, tasks: 7, repeats: 5, pooled: true }],
  ['Unequal, 7 tasks, 3 repeats', { lanes: 2, tasks: 7, repeats: 3, edge: 1.5 }],
  ['Unequal, 20 tasks, 3 repeats', { lanes: 2, tasks: 20, repeats: 3, edge: 1.5 }],
]) {
  for (const [claim, share] of Object.entries(simulate(design, 10_000)))
    report(`${label}: ${claim}`, 100 * share, '%', ceiling);
}
