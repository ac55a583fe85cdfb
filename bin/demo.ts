/** `npm start`: installs the hooks in a temporary project and replays a recorded session through them. */
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { CONFIG_DIR_VARIABLE, hookEnvironment } from '../lib/clients/claude-code/settings.ts';
import { gitOrThrow } from '../lib/git.ts';
import { installDir } from '../lib/project.ts';

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hookline-demo-')));
const root = join(scratch, 'calculator');
const inProject = execa({
  cwd: root,
  stdio: 'inherit',
  env: { ...hookEnvironment(root, process.pid), [CONFIG_DIR_VARIABLE]: join(scratch, 'home') },
});

async function hookline(...args: string[]): Promise<void> {
  console.log(`\n$ hookline ${args.join(' ')}`);
  await inProject(process.execPath, [join(installDir, 'bin', 'hookline.mjs'), ...args]);
}

try {
  mkdirSync(root);
  for (const name of ['events.jsonl', 'transcript.jsonl']) {
    const recorded = readFileSync(join(installDir, 'fixtures', 'demo', name), 'utf8');
    writeFileSync(join(scratch, name), recorded.replaceAll('/demo/', `${scratch.replaceAll('\\', '/')}/`));
  }
  await gitOrThrow(root, ['-c', 'init.defaultBranch=main', 'init', '--quiet']);
  await hookline('init');
  writeFileSync(join(root, 'calc.py'), 'def add(a, b):\n    return abs(a) + b\n');
  await hookline('replay', '../events.jsonl');
  await hookline('log', 'monday');
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
