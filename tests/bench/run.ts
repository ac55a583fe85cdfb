/** `npm run bench [-- PART...]` runs all the parts, or the named ones. */
import { cpus } from 'node:os';

const PARTS = [
  'events',
  'calls',
  'commands',
  'code',
  'memory',
  'transcripts',
  'history',
  'report',
  'verdicts',
  'cheats',
  'team',
  'append',
];

const asked = process.argv.slice(2);
const unknown = asked.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are: ${PARTS.join(', ')}`);

console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const part of asked.length ? asked : PARTS) {
  console.log(`\n${part}`);
  await import(`./${part}.ts`);
}
