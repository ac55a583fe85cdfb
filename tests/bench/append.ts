/** The full-size test of the locked append. It throws if an acknowledged entry is lost, doubled or mixed. */
import { join } from 'node:path';
import { appendStress } from '../support/append-stress.ts';
import { tempFolder } from '../support/project.ts';

const { acknowledged, killed } = await appendStress(join(tempFolder(), 'log.jsonl'), {
  writers: 32,
  entries: 200,
  killed: 8,
});
console.log(
  `32 writers, ${killed} killed while writing: all ${acknowledged} acknowledged entries are whole, once each`,
);
