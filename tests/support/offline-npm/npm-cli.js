/**
 * Stands in for `npm install` in an install, which would take seconds and 100 MB for each test. It unpacks the pinned
 * tarball with the system's tar, and links the checkout's packages. tests/e2e/package.test.ts runs the real npm.
 */
import { execFileSync, spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';

const CHECKOUT = join(import.meta.dirname, '../../../node_modules');
const readJson = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

const args = process.argv.slice(2);
const { dependencies: { hookline, ...others } = {} } = readJson('package.json');
const hasAll = hookline && Object.keys(others).every((name) => fs.existsSync(join(CHECKOUT, name)));
if (!hasAll) process.exit(spawnSync('npm', args, { stdio: 'inherit' }).status);

if (args[0] === 'install') {
  fs.mkdirSync('node_modules/hookline', { recursive: true });
  execFileSync('tar', ['-xzmf', hookline.replace('file:', ''), '--strip-components=1', '-C', 'node_modules/hookline']);
  for (const name of fs.readdirSync(CHECKOUT).filter((each) => !each.startsWith('.'))) {
    fs.symlinkSync(join(CHECKOUT, name), join('node_modules', name), 'junction');
  }
  const library = { 'node_modules/hookline': { version: readJson('node_modules/hookline/package.json').version } };
  const { packages } = readJson(join(CHECKOUT, '.package-lock.json'));
  fs.writeFileSync('node_modules/.package-lock.json', JSON.stringify({ packages: { ...packages, ...library } }));
  fs.writeFileSync('package-lock.json', `${JSON.stringify({ packages: library }, null, 2)}\n`);
}
