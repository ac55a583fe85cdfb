/**
 * `npx tsx tests/bench/replay-memory.ts TRANSCRIPTS` plays one project's sessions in time order, and prints what is learned
 * and all that the model would be told at a prompt or a failure, for a reader to judge.
 */
import * as z from 'zod/mini';
import awareness from '../../hooks/memory-awareness.ts';
import everyday from '../../hooks/smarter-everyday.ts';
import { learnFromSession } from '../../lib/features/memory/index.ts';
import { openProject } from '../../lib/project.ts';
import { openSession } from '../../lib/session.ts';
import { oneLine } from '../../lib/text.ts';
import { makeProject } from '../support/project.ts';
import { sessionsIn } from './sessions.ts';

const project = openProject(makeProject({ git: false }).root);
const totals = { prompts: 0, failures: 0, recalls: 0, learned: 0 };
let standing = '';

for (const [index, { file, steps }] of sessionsIn(process.argv[2]).entries()) {
  const session = openSession(project, `s${index}`, file);
  const told = async (hook, event, fields) => {
    const options = z.parse(z.object(hook.options), {});
    const [answer] = [await hook[event](fields, { project, session, options })].flat();
    return answer?.render(9000);
  };
  standing = await told(everyday, 'SessionStart', { source: 'startup' });
  for (const { kind, status, call, text, inSubagent } of steps) {
    let notes = '';
    if (kind === 'prompt' && !inSubagent) {
      totals.prompts++;
      notes = await told(awareness, 'UserPromptSubmit', { prompt: text });
    } else if (status === 'failed' && call.name === 'Bash') {
      totals.failures++;
      notes = await told(awareness, 'PostToolUseFailure', { tool_input: call.input, error: text });
    }
    if (!notes) continue;
    totals.recalls++;
    console.log(`${index} at "${oneLine(text, 200)}"\n${notes.replace(/^/gm, '    ')}`);
  }
  for (const { status, text } of await learnFromSession(session)) {
    if (status !== 'new') continue;
    totals.learned++;
    console.log(`${index} learned: ${text}`);
  }
}
console.log(`\nThe last session started with:\n${standing}\n`, totals);
