/**
 * `npx tsx tests/bench/replay-outcomes.ts TRANSCRIPTS` prints each session's outcome and goal, beside its requests, its
 * last checks and the model's last reply, for a reader to judge.
 */
import outcomeHook from '../../hooks/session-outcome.ts';
import { sessionFacts, shellRunOf } from '../../lib/features/transcript/index.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { oneLine, tail } from '../../lib/text.ts';
import { makeProject } from '../support/project.ts';
import { sessionsIn } from './sessions.ts';

const folder = makeProject({ git: false });
const totals = {};

for (const [index, { file, steps }] of sessionsIn(process.argv[2]).entries()) {
  const formerRoot = steps.find(({ call }) => call?.cwd)?.call.cwd;
  const session = { ...openSession(openProject(folder.root), `s${index}`, file), formerRoot };
  await outcomeHook.SessionEnd({}, { session });
  const [{ outcome, evidence }] = folder.log(session.id);
  totals[outcome] = (totals[outcome] ?? 0) + 1;
  console.log(
    `\n${index} ${outcome}, by ${evidence.last_check?.command}\n  goal: ${oneLine(sessionFacts(session).current, 120)}`,
  );

  const own = steps.filter(({ inSubagent }) => !inSubagent);
  for (const { text } of own.filter(({ kind }) => kind === 'prompt')) console.log(`  user: ${oneLine(text, 120)}`);
  const runs = own.filter(({ kind }) => kind === 'result').map((step) => ({ ...step, run: shellRunOf(step) }));
  const checks = runs.filter(({ run }) => run && [...run.passing, ...run.failing, ...run.unknown].length > 0);
  for (const { run, status, text } of checks.slice(-3)) {
    console.log(`  ${status}: ${oneLine(run.command, 70)} → ${tail(oneLine(text), 90)}`);
  }
  console.log(`  reply: ${oneLine(own.findLast(({ kind }) => kind === 'reply')?.text ?? '', 160)}`);
}
console.log(totals);
