import { type Answer, context } from '../../runtime/answers.ts';
import type { Session } from '../../session.ts';
import { once } from '../../session.ts';
import { type Learning, noteOf } from './learning.ts';

/** Gives the model those of `learnings` that it has not had since the last compaction. The log gets only their ids. */
export function tell(session: Session, lead: string, learnings: Learning[], list = 'learnings'): Answer | undefined {
  const fresh = once(session, list).claim(...learnings.map(({ id }) => id));
  const notes = learnings
    .filter(({ id }) => fresh.includes(id))
    .map((learning) => noteOf(session.project.root, learning));
  return notes.length
    ? context(`${lead}\n${notes.join('\n')}`, { summary: `Learnings ${fresh.join(', ')}` })
    : undefined;
}
