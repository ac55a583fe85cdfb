/** Reduces a transcript to a small state, and remembers how far it got, so that no line is read twice. */
import { closeSync, existsSync, openSync, readSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Call, readSteps, type Step, withoutFileText } from '../../clients/index.ts';
import { type Cursor, newCursor } from '../../files/records.ts';
import { readState, saveCache } from '../../files/state.ts';
import { redactDeep } from '../../redact.ts';
import { type Memo, memoDir, type Session } from '../../session.ts';
import { shortHash } from '../../text.ts';
import type { Fields } from '../../values.ts';

/** The longest string kept in a state. */
const MAX_CHARS = 8000;

export interface Fold<State> {
  /** Names the saved state. Change it when the state's shape changes. */
  name: string;
  /** While no call awaits its result, lines that do not match are skipped unparsed. It can match ASCII only. */
  only?: RegExp;
  start(): State;
  /** Changes `state` in place, and keeps it small however long the transcript is. */
  step(state: State, step: Step): void;
  /** Sees each record before its steps, also one that has none. */
  record?(state: State, record: Fields): void;
}

interface Progress<State> {
  cursor: Cursor;
  /** A hash of the bytes before the cursor, which tells a rewritten transcript from one that only grew. */
  seam: string;
  waiting: Call[];
  state: State;
}

/** In a fork of a forgotten session: the time of the last record that it copied from that session. */
export const forgottenUntil = (session: Session): Memo<{ at: string }> =>
  session.memo('forgotten-until', { at: '' }, { kept: true });

/** The state comes back redacted. A missing transcript is an empty one. */
export function foldTranscript<State>(session: Session, fold: Fold<State>, file = session.transcriptPath): State {
  if (!existsSync(file) || !statSync(file).isFile()) return fold.start();
  const saved = join(memoDir(session.project, session.id), `${fold.name}-${shortHash(file)}.json`);
  let progress = readState<Progress<State>>(saved);
  if (!progress?.cursor || progress.seam !== seamOf(file, progress.cursor.offset)) {
    progress = { cursor: newCursor(), seam: '', waiting: [], state: fold.start() };
  }

  const { cursor, waiting, state } = progress;
  const from = cursor.offset;
  const after = from === 0 ? forgottenUntil(session).read().at : '';
  for (const { record, steps } of readSteps(file, { cursor, waiting, only: fold.only, after })) {
    fold.record?.(state, record);
    for (const step of steps) fold.step(state, step);
  }
  if (cursor.offset === from) return state;

  const kept = redactDeep(
    { waiting: waiting.map((call) => ({ ...call, input: withoutFileText(call.input) })), state },
    MAX_CHARS,
  );
  saveCache(saved, { cursor, seam: seamOf(file, cursor.offset), ...kept });
  return kept.state;
}

export function seamOf(file: string, offset: number): string {
  const bytes = Buffer.alloc(Math.min(offset, 512));
  const descriptor = openSync(file, 'r');
  try {
    readSync(descriptor, bytes, 0, bytes.length, offset - bytes.length);
    return shortHash(bytes.toString('latin1'));
  } finally {
    closeSync(descriptor);
  }
}
