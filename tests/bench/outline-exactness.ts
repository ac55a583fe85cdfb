/** `npx tsx tests/bench/outline-exactness.ts FOLDER...` checks every outline row of up to 150 files per language. */
import { readFileSync, statSync } from 'node:fs';
import { LANGUAGES, languageOf } from '../../lib/features/languages/index.ts';
import { inexactRows } from '../support/exactness.ts';
import { filesUnder } from '../support/project.ts';

const all = process.argv
  .slice(2)
  .flatMap(filesUnder)
  .filter((file) => statSync(file).size < 100_000);
for (const language of LANGUAGES) {
  const own = all.filter((file) => languageOf(file) === language).sort();
  const files = own.filter((_, index) => index % Math.ceil(own.length / 150) === 0);
  const results = files.map((file) => inexactRows(file, readFileSync(file, 'utf8')));
  const faults = results.flatMap((result) => result.faults);
  const rows = results.reduce((sum, result) => sum + result.rows, 0);
  console.log(`${language.name}: ${files.length} files, ${rows} rows, ${faults.length} inexact`);
  for (const fault of faults.slice(0, 5)) console.log(`  ${fault}`);
}
