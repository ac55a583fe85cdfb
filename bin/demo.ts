/** `npm start`: installs some hooks in a temporary project, and tells the story of a recorded session as they answer. */
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { CONFIG_DIR_VARIABLE, hookEnvironment } from '../lib/clients/claude-code/settings.ts';
import { readRecords } from '../lib/files/records.ts';
import { gitOrThrow } from '../lib/git.ts';
import { installDir } from '../lib/project.ts';
import { answersTo } from './replay.ts';
import { print, wrap } from './support/cli/print.ts';

const HOOKS = 'capture-session-event,session-outcome,pre-compact-continuity,smarter-everyday';
/** These leave out two standing instructions to the model, which would only lengthen the story. */
const OPTIONS = { 'smarter-everyday': { tellModel: false }, 'pre-compact-extract': { askSummary: false } };

/** What is said before an event of fixtures/demo/events.jsonl, by its line. */
const STORY: Record<number, string> = {
  1: '1. On Monday you ask Claude to write add(). It writes calc.py, a test fails, and an agent finds the cause. The hooks only record.',
  8: '2. You type "/remember Run the tests with python3 -m unittest".',
  9: '3. The context fills up, and Claude Code compacts it. Hookline gives Claude back what it was doing.',
  11: '4. You stop for the day, and run `hookline report`.',
  12: '5. On Tuesday, a new session knows what was left, and your note.',
};

const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'hookline-demo-')));
const root = join(scratch, 'calculator');
Object.assign(process.env, hookEnvironment(root, process.pid), { [CONFIG_DIR_VARIABLE]: join(scratch, 'home') });
const hookline = (...args: string[]) =>
  execa(process.execPath, [join(installDir, 'bin', 'hookline.mjs'), ...args], { cwd: root });

try {
  print('A recorded session, played through the real hooks. Installing them…');
  mkdirSync(root);
  for (const name of ['events.jsonl', 'transcript.jsonl']) {
    const recorded = readFileSync(join(installDir, 'fixtures', 'demo', name), 'utf8');
    writeFileSync(join(scratch, name), recorded.replaceAll('/demo/', `${scratch.replaceAll('\\', '/')}/`));
  }
  await gitOrThrow(root, ['-c', 'init.defaultBranch=main', 'init', '--quiet']);
  await hookline('init', '--only', HOOKS);
  writeFileSync(join(root, '.claude', 'hookline.json'), JSON.stringify(OPTIONS));
  writeFileSync(join(root, 'calc.py'), 'def add(a, b):\n    return abs(a) + b\n');
  for (const [index, event] of [...readRecords(join(scratch, 'events.jsonl'))].entries()) {
    if (STORY[index + 1]) print('', ...wrap(STORY[index + 1]));
    print(...(await answersTo(event, root)).map((line) => `   ${line}`.trimEnd()));
    if (event.hook_event_name === 'SessionEnd') print('', (await hookline('report')).stdout);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
