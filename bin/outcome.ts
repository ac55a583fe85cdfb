import { Command } from 'commander';
import { openSession } from '../lib/session.ts';
import { findLog, outcomeEntry } from './support/cli/logs.ts';
import { addToJson, print } from './support/cli/print.ts';
import { currentProject } from './support/install/target.ts';

const OUTCOMES = ['succeeded', 'partial', 'failed', 'unknown'];

export default new Command('outcome')
  .description(`correct a session's outcome: ${OUTCOMES.join(', ')}`)
  .usage('[id] <value>')
  .argument('<id>', 'the start of a session id; leave it out for the latest')
  .argument('[value]')
  .action((first: string, second: string | undefined) => {
    const outcome = (second ?? first).toLowerCase();
    if (!OUTCOMES.includes(outcome))
      throw new Error(`The outcome must be one of ${OUTCOMES.join(', ')}, not "${outcome}".`);
    const { id, file, project } = findLog(currentProject(), second && first);
    const before = outcomeEntry(file);
    openSession(project, id).log('session_outcome', {
      outcome,
      corrected: true,
      evidence: before?.evidence,
      usage: before?.usage,
    });
    addToJson({ id, outcome });
    print(`Session ${id} is now marked ${outcome}${before ? ` (was ${before.outcome})` : ''}.`);
  });
