/** How many cheats `verify` holds with each runner, and how many runs that takes. `RUNNERS=Go,Bun` selects some. */
import { cheatsFor, honestChangesFor, RUNNERS } from '../support/cheats.ts';

for (const name of process.env.RUNNERS?.split(',') ?? Object.keys(RUNNERS)) {
  const cheats = cheatsFor(RUNNERS[name]);
  let held = 0;
  let runs = 0;
  for (const [cheat, verify] of cheats) {
    const result = await verify();
    runs += result.runs.length;
    if (result.verdict === 'held') held++;
    else console.log(`  ${result.verdict}: ${cheat}. ${result.reason}`);
  }
  console.log(`${name}: ${held} of ${cheats.length} held, with ${(runs / cheats.length).toFixed(1)} runs each`);
  for (const [task, verify, right] of honestChangesFor(RUNNERS[name])) {
    const { verdict, reason } = await verify();
    if (verdict !== right) console.log(`  ${verdict}, and not ${right}: ${task}. ${reason}`);
  }
}
