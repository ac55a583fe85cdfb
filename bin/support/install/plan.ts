/** Works out which files `init` or `update` has to change, without changing anything. */
import { decode, encodeLike } from '../../../lib/files/encoding.cjs';
import { lineEnding } from '../../../lib/files/text-file.ts';
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { CHANGES } from '../update/changes.ts';
import { type Outcome, settleEdits } from '../update/edits.ts';
import { ORIGINALS, repacked, withLf } from '../update/originals.ts';
import { isRetired } from '../update/retired.ts';
import { readOwnFile } from './files.ts';
import { hashOnDisk } from './shipped.ts';
import type { Survey } from './survey.ts';
import { type Receipt, receiptText, type Target } from './target.ts';

/** Files are named by their path from the install. */
export interface Plan {
  /** It has the wiring from before, until the settings have taken the new one. */
  receipt: Receipt;
  writes: Map<string, string | Buffer>;
  removals: string[];
  shipped: Map<string, string>;
  outcomes: Outcome[];
  /** Names the backups. */
  time: Date;
  added: string[];
  refreshed: string[];
  repaired: string[];
  dropped: string[];
  linked: string[];
  /** Edited files that we no longer ship. */
  orphaned: string[];
  /** Modules that become retired now. */
  retired: string[];
}

export function emptyPlan(receipt: Receipt): Plan {
  return {
    receipt,
    writes: new Map(),
    removals: [],
    shipped: new Map(),
    outcomes: [],
    time: new Date(),
    added: [],
    refreshed: [],
    repaired: [],
    dropped: [],
    linked: [],
    orphaned: [],
    retired: [],
  };
}

/** `receipt` is the next one, apart from what it says about files. */
export async function planFiles(
  target: Target,
  survey: Survey,
  receipt: Receipt,
  choices: { take: string[]; unmergeable: string[] },
): Promise<Plan> {
  const { shipped, previous } = survey;
  const { outcomes, retired } = await settleEdits({ ...survey, ...choices, changes: previous?.changes });
  const plan: Plan = { ...emptyPlan({ ...receipt, files: {}, behind: undefined }), shipped, outcomes };
  plan.receipt.changes = CHANGES.length;

  const ours = new Map([...retired, ...shipped]);
  for (const [path, text] of ours) planOurFile(target, plan, survey, path, text);
  for (const outcome of outcomes) planUsersFile(target, plan, survey, outcome, ours.get(outcome.to));
  plan.dropped = survey.unedited.filter((path) => !ours.has(path));
  plan.removals.push(...plan.dropped);

  const bases = outcomes.flatMap(({ base }) => base ?? []);
  const originals = repacked(target, [...ours.values(), ...bases]);
  if (originals) plan.writes.set(ORIGINALS, originals);
  if (survey.manifest !== undefined) plan.writes.set('package.json', survey.manifest);
  if (plan.writes.size || plan.removals.length) plan.writes.set('installed.json', receiptText(plan.receipt));
  return plan;
}

function planOurFile(target: Target, plan: Plan, survey: Survey, path: string, text: string): void {
  plan.receipt.files[path] = hashOf(text);
  if (survey.linked.includes(path)) {
    plan.linked.push(path);
    plan.receipt.files[path] = survey.recorded[path] ?? hashOf(text);
    return;
  }
  const onDisk = hashOnDisk(target, path);
  if (onDisk === hashOf(text) || plan.outcomes.some(({ to }) => to === path)) return;

  plan.writes.set(path, text);
  if (survey.cutShort.includes(path)) plan.repaired.push(path);
  else if (onDisk) plan.refreshed.push(path);
  else if (isRetired(path) && !plan.shipped.has(path)) plan.retired.push(path.replace(/^[^/]+\//, ''));
  else plan.added.push(path);
}

function planUsersFile(target: Target, plan: Plan, survey: Survey, outcome: Outcome, ours: string | undefined): void {
  const { from, to, fate, text } = outcome;
  if (from !== to) plan.removals.push(from);
  if (fate === 'taken') {
    if (ours === undefined) plan.removals.push(to);
    else plan.writes.set(to, ours);
    return;
  }
  const isChanged = from !== to || text !== survey.users.get(from)?.text;
  if (isChanged) plan.writes.set(to, savedLike(text, readOwnFile(target, from) ?? Buffer.alloc(0)));
  if (fate === 'own' && survey.recorded[from] && !isRetired(from)) plan.orphaned.push(from);
  if (fate === 'kept') recordKept(plan, survey, outcome);
}

/** The receipt goes on naming the text that the user started from, so that a later release can merge from there. */
function recordKept({ receipt, shipped }: Plan, { previous, recorded }: Survey, { from, to, base }: Outcome): void {
  const latest = hashOf(shipped.get(to) ?? '');
  const changes = previous?.behind?.[from]?.changes ?? previous?.changes ?? 0;
  receipt.files[to] = base === undefined ? (recorded[from] ?? latest) : hashOf(base);
  receipt.behind = { ...receipt.behind, [to]: { latest, changes } };
}

/** With the encoding and the line endings of the user's file. */
function savedLike(text: string, original: Buffer): Buffer {
  return encodeLike(withLf(text).replaceAll('\n', lineEnding(decode(original))), original);
}
