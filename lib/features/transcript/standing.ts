/** Which results of a session's commands still stand at its end. */
import { type Check, type CheckKind, checksIn, includes } from '../../toolchains/index.ts';

export interface Command {
  command: string;
  ok: boolean;
  at: string;
  /** The output of a failure, with the tests that it names and the first assertion that failed. */
  output?: string;
  failing?: string[];
  assertion?: string;
  /** The checks that `ok` speaks of, and the strongest kind among them. */
  checks?: Check[];
  check?: CheckKind;
  /** Only `checks` are known to have passed, and not the whole command. */
  isPart?: boolean;
  /** It was run again with an unknown result, which may differ. */
  isInDoubt?: boolean;
}

/**
 * A failing check stands until it, or one that includes it, runs again. Of the rest, only the latest pass of each kind
 * and the latest other failure and pass do. `history` and the result are oldest first.
 */
export function standingCommands(history: Command[]): Command[] {
  let standing: Command[] = [];
  for (const latest of history) {
    standing = [...standing.filter((earlier) => !isOutdatedBy(latest, earlier)).slice(-9), latest];
  }
  return standing;
}

function isOutdatedBy(latest: Command, earlier: Command): boolean {
  if (earlier.check && !earlier.ok) {
    const isRepeat = latest.command === earlier.command && latest.check === earlier.check && latest.at !== earlier.at;
    return isRepeat || ((latest.ok || latest.check === earlier.check) && reran(latest, earlier));
  }
  if (latest.command === earlier.command && !earlier.check) return latest.at !== earlier.at;
  return latest.check === earlier.check && (latest.ok === earlier.ok || reran(latest, earlier));
}

/** Whether `later` ran all that decided the result of `earlier`, or passed by name all the tests that failed in it. */
export function reran(later: Omit<Command, 'at'>, earlier: Command): boolean {
  // A stored handoff may have only the command line.
  const ran = ({ checks, command }: typeof later): Check[] => checks ?? checksIn(command);
  const deciding = ran(earlier).filter(({ kind }) => kind && kind === earlier.check);
  const { failing = [] } = earlier;
  const ranItsFailures = (wide: Check, check: Check): boolean =>
    later.ok &&
    failing.length > 0 &&
    wide.filters.length > 0 &&
    includes({ ...wide, targets: [] }, { ...check, filters: failing });
  const isRerun = (check: Check): boolean =>
    ran(later).some((wide) => includes(wide, check) || ranItsFailures(wide, check));
  return deciding.length > 0 && deciding.every(isRerun);
}

export const failingChecks = (commands: Command[]): Command[] => commands.filter(({ ok, check }) => check && !ok);
