/** Writes the log's `hook` entries: what each script answered, or why it failed. */
import { redact } from '../redact.ts';
import { oneLine } from '../text.ts';
import { asFields, type Fields } from '../values.ts';
import { switchOf } from './options.ts';
import type { Outcome, Turn } from './run-script.ts';
import { logKeeper } from './wiring.ts';

export function logAnswers(turn: Turn, outcomes: Outcome[]): void {
  const entries = outcomes.flatMap((outcome) => entriesOf(outcome, turn));
  try {
    if (entries.length === 0 || isLogOff(turn)) return;
    for (const entry of entries) turn.session.log('hook', entry);
  } catch {
    // The answer matters more than its record, and the script that keeps the log reports that it cannot be written.
  }
}

function entriesOf({ script, given, failure, milliseconds }: Outcome, { event }: Turn): Fields[] {
  const entryOf = (text: string, fields: Fields): Fields => ({
    hook: script.name,
    event: event.hook_event_name,
    summary: oneLine(redact(text), 240),
    ...fields,
    duration_ms: Math.round(milliseconds),
    agent_id: event.agent_id,
  });
  const answers = given
    .filter(({ action }) => action !== 'approve')
    .map(({ text, action, answer }) => entryOf(text, { ...answer.details, action, chars: text.length }));
  return failure ? [entryOf(failure, { action: 'fail', chars: 0 }), ...answers] : answers;
}

function isLogOff({ config }: Turn): boolean {
  const hasSwitches = config.layers.some(({ values }) =>
    Object.values(values).some((each) => 'enabled' in asFields(each)),
  );
  return (hasSwitches || Boolean(process.env.HOOKLINE_DISABLE)) && switchOf(config, logKeeper()) === false;
}
