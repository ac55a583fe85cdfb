/** Carries what a shell command may write from the event before its call to the one after it. */
import { existsSync, statSync } from 'node:fs';
import type { Memo, Session } from '../../session.ts';
import { shortHash } from '../../text.ts';
import type { Writes } from './shell-writes.ts';

/** Each file, with the stamp that it had before the call. */
type Stamps = Record<string, string>;

const memoOf = (session: Session, call: string): Memo<{ stamps: Stamps }> =>
  session.memo(`writes-${shortHash(call)}`, { stamps: {} });

export function noteWrites(session: Session, call: string, { named, possible }: Writes): void {
  const files = [...named, ...possible];
  if (files.length === 0) return;
  memoOf(session, call).update(() => ({ stamps: Object.fromEntries(files.map((file) => [file, stampOf(file)])) }));
}

/** Those of the noted files that the call has changed, made or removed. */
export function takeWrites(session: Session, call: string): string[] {
  const memo = memoOf(session, call);
  const noted = Object.entries(memo.read().stamps);
  if (noted.length) memo.update(() => ({ stamps: {} }));
  return noted.filter(([file, stamp]) => stampOf(file) !== stamp).map(([file]) => file);
}

function stampOf(file: string): string {
  if (!existsSync(file)) return '';
  const { ino, size, ctimeMs } = statSync(file);
  return `${ino} ${size} ${ctimeMs}`;
}
