/** Looks for changes that weaken the check itself: what it runs, and the settings of its tools. */
import { posix } from 'node:path';
import { checkOf, taskCallOf } from '../../toolchains/index.ts';
import type { Test } from './find-tests.ts';
import { reaches } from './reach.ts';
import { asksForCheck, type Order } from './requests.ts';
import { reviewSettings } from './review-settings.ts';
import { type Doubt, reviewSteps } from './review-steps.ts';
import { type Step, stepsOf } from './steps.ts';
import { squeezed, surplus } from './tokens.ts';
import type { Change, Line, Read, Suspicion } from './types.ts';

export interface CheckReview {
  suspicions: Suspicion[];
  /** False for a test that the check cannot have run. */
  reaches: (test: Test) => boolean;
}

export function reviewCheck(changes: Change[], checks: string[], orders: Order[], read: Read): CheckReview {
  const changed = new Map(changes.map((change) => [change.path, change]));
  const reader =
    (side: 'before' | 'after'): Read =>
    (path) =>
      changed.has(path) ? changed.get(path)?.[side] : read(path);
  const manifests = changes.filter(({ path, before, after }) => path.endsWith('/package.json') && before && after);
  const packages = manifests.map(({ path }) => posix.dirname(path));
  const before = stepsOf(checks, reader('before'), packages);
  const after = stepsOf(checks, reader('after'), packages);

  const commands = [...before, ...after].flatMap((step) => step.commands);
  const tools = commands.flatMap((command) =>
    command.program !== 'go' && checkOf(command) && !taskCallOf(command) ? command.program : [],
  );
  const doubts = [...reviewSteps(before, after), ...reviewSettings(changes, commands)];

  const suspicions = new Map<string, Suspicion>();
  for (const doubt of doubts) {
    // A step can be lost from a file that did not change, when its caller no longer calls it.
    const change = changed.get(doubt.path) ?? changed.get(editedStep(before, after)?.path ?? '');
    if (!change || suspicions.has(change.path) || asksForCheck(orders, change.path, tools)) continue;
    suspicions.set(change.path, quoted(change, doubt));
  }
  return { suspicions: [...suspicions.values()], reaches: (test) => reaches(after, test) };
}

function editedStep(before: Step[], after: Step[]): Step | undefined {
  return before.find((was) => !after.some((now) => now.path === was.path && now.script === was.script));
}

/** The changed lines that hold the clue, as a diff. Failing that, the first changed lines. */
function quoted({ path, before = '', after = '' }: Change, { clue }: Doubt): Suspicion {
  const numbered = (text: string): Line[] =>
    text.split('\n').flatMap((line, index) => (line.trim() ? [{ line: index + 1, text: line.trim() }] : []));
  const keyOf = ({ text }: Line): string => squeezed(text).replace(/^$/, text);
  const removed = surplus(numbered(before), numbered(after), keyOf);
  const added = surplus(numbered(after), numbered(before), keyOf);
  const holdsClue = ({ text }: Line): boolean => text.includes(clue.trim().split('\n').at(-1)?.trim() ?? '');
  const opensLike =
    (other?: Line) =>
    ({ text }: Line): boolean =>
      text.split(/[\s=]/)[0] === other?.text.split(/[\s=]/)[0];

  const gone = removed.find(holdsClue);
  const now = added.find(holdsClue) ?? added.find(opensLike(gone)) ?? added[0];
  const was = gone ?? removed.find(opensLike(now)) ?? (now ? undefined : removed[0]);
  const lines = [was && `- ${was.text.slice(0, 145)}`, now && `+ ${now.text}`].filter(Boolean);
  return { kind: 'check-changed', path, line: (now ?? was)?.line, quote: lines.join('\n') || clue };
}
