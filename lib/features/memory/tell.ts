import type { Project } from '../../project.ts';
import { type Answer, context } from '../../runtime/answers.ts';
import type { Session } from '../../session.ts';
import { once } from '../../session.ts';
import { sharedRecords } from './database.ts';
import { type Learning, noteOf } from './learning.ts';

/** Gives the model those of `found` that it has not had since the last compaction. The log gets only their ids. */
export async function tell(
  session: Session,
  lead: string,
  found: Learning[],
  list = 'learnings',
): Promise<Answer | undefined> {
  const learnings = await withoutDenied(session.project, found);
  const fresh = once(session, list).claim(...learnings.map(({ id }) => id));
  const notes = learnings
    .filter(({ id }) => fresh.includes(id))
    .map((learning) => noteOf(session.project.root, learning));
  return notes.length
    ? context(`${lead}\n${notes.join('\n')}`, { summary: `Learnings ${fresh.join(', ')}` })
    : undefined;
}

/** A shared learning is the text of a project's file, and an observed fix can quote an edit to its files. */
async function withoutDenied(project: Project, learnings: Learning[]): Promise<Learning[]> {
  const isShared = ({ origin }: Learning): boolean => origin === 'repository';
  const shared = learnings.some(isShared) ? sharedRecords(project) : [];
  const quotedFiles = (learning: Learning): string[] => {
    if (isShared(learning)) return shared.filter(({ record }) => record.id === learning.id).map(({ file }) => file);
    return learning.origin === 'evidence' ? learning.files : [];
  };
  if (learnings.flatMap(quotedFiles).length === 0) return learnings;
  const denies = await (await import('../permissions/index.ts')).openGate(project);
  return learnings.filter((learning) => !quotedFiles(learning).some((file) => denies('Read', file)));
}
