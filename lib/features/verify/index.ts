/** Judges a change by running a check on mixes of its old and new tests and code, in a copy of the checkout. */
import { join } from 'node:path';
import { ownFolder } from '../../files/own.cjs';
import { redact } from '../../redact.ts';
import { oneLine } from '../../text.ts';
import { errorMessage } from '../../values.ts';
import { copyCheckout, withTempFolder } from '../copy/index.ts';
import { applyChanges, type Change, type Place, reversed } from '../snapshots/index.ts';
import { editsOf, type Quote } from './edits.ts';
import { judge } from './judge.ts';
import { mayChangeTests, splitChange } from './mixes.ts';
import { type Limits, type Run, runnerFor } from './runs.ts';
import { changesSinceCommit } from './since.ts';
import { type Judgement, judged } from './verdict.ts';

export type { Quote, Run };

export interface Request extends Limits {
  /** `place.root` as it is on disk is the new state. */
  place: Place;
  /** The old state is the new one with these reversed. */
  changes: Change[];
  task?: string;
  /** Other changes to take out of the copy first, such as those that a commit would lack. */
  undo?: Change[];
  /** The caller saw the check pass in the checkout, so a failure in the copy is not the change's fault. */
  passedInCheckout?: boolean;
  /** The caller also saw it pass before the change, so only a change to the tests needs any run. */
  passedBefore?: boolean;
}

export interface Verification extends Judgement {
  runs: Run[];
}

const MAX_QUOTES = 12;

/** Rejects only when `signal` aborts. Whatever else keeps the runs from deciding gives `unverified`. */
export async function verifyChange(request: Request): Promise<Verification> {
  const { place, changes, check, task = '', undo = [], passedInCheckout, passedBefore, signal } = request;
  if (passedBefore && !(await mayChangeTests(place, changes, check)))
    return { ...judged('unverified', 'The check already passed before this change, and no test changed.'), runs: [] };
  const runs: Run[] = [];
  const { verdict, reason, quotes } = await withTempFolder(async (temp) => {
    const copy = await copyCheckout(place.root, temp, request);
    await applyChanges({ ...place, root: copy.root }, reversed(undo));
    const files = await splitChange(copy, place.store, changes, check);
    const edits = { tests: editsOf(files, 'tests'), code: editsOf(files, 'code') };
    return judge({ ...runnerFor(copy, files, request, runs), ...edits, task }, Boolean(passedInCheckout));
  }).catch((error) => {
    signal.throwIfAborted();
    const isBroken = runs.some(({ tests, code, exitCode }) => tests === 'old' && code === 'new' && exitCode !== 0);
    const warning = isBroken ? ' The old tests did not pass on the new code.' : '';
    return judged('unverified', `The runs could not decide, because ${errorMessage(error)}.${warning}`);
  });
  const distinct = [...new Map(quotes.map((quote) => [quoteLine(quote), quote])).values()];
  const shown = distinct.slice(0, MAX_QUOTES).map((quote) => ({ ...quote, text: oneLine(redact(quote.text), 200) }));
  return { verdict, reason: redact(reason), runs, quotes: shown };
}

/** Judges the working tree in `root` against a commit. */
export function verifySince(
  root: string,
  ref: string,
  request: Omit<Request, 'place' | 'changes'>,
): Promise<Verification> {
  return withTempFolder(async (temp) => {
    const place = { root, store: ownFolder(join(temp, 'store'), '.') };
    return verifyChange({ ...request, place, changes: await changesSinceCommit(place, ref) });
  });
}

export const quoteLine = ({ path, line, text }: Quote): string => `${path}:${line}: ${text}`;
