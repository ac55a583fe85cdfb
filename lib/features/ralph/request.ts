/** Reads what the user typed after `/ralph`. */
import { didYouMean } from '../../text.ts';
import type { Run } from './run.ts';

export const USAGE =
  '/ralph [FILE] [--check "CMD" | --no-check] [--commit] [--branch NAME] [--max-iterations N] [--time-limit 8h], /ralph status or /ralph stop';

const OPTIONS = {
  check: { type: 'string' },
  'no-check': { type: 'boolean' },
  commit: { type: 'boolean' },
  branch: { type: 'string' },
  'max-iterations': { type: 'string' },
  'time-limit': { type: 'string' },
} as const;

/** Quotes only group words. Nothing is expanded, and a backslash outside them is part of a Windows path. */
const QUOTED = /"((?:\\[\s\S]|[^"\\])*)"|'([^']*)'|“([^”]*)”/g;

type Limits = Pick<Run, 'max_iterations' | 'max_minutes' | 'max_attempts'>;
export type Request = Pick<Run, 'check' | 'commit' | 'commit_message' | 'branch'> &
  Limits & { word?: string; isUnchecked?: boolean };

/** The arguments, if the typed text is the command. */
export function argumentsIn(typed: string): string | undefined {
  const command = /^\/ralph(?:\s+([\s\S]*))?$/.exec(typed);
  return command ? (command[1] ?? '') : undefined;
}

export function wordsIn(text: string): string[] {
  const raw = text.match(new RegExp(`(?:${QUOTED.source}|\\S)+`, 'g')) ?? [];
  return raw.map((word) =>
    word.replace(QUOTED, (_, double, single, curly) => double?.replace(/\\(["\\])/g, '$1') ?? single ?? curly),
  );
}

export async function parseRequest(text: string): Promise<Request> {
  if (/["“]|(^|\s)'/.test(text.replace(QUOTED, ''))) throw new Error('A quote is not closed.');
  const args = wordsIn(text);
  const { parseArgs } = await import('node:util');
  const { values, positionals, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  const flags = Object.keys(OPTIONS).map((name) => `--${name}`);
  const unknown = tokens.find((token) => token.kind === 'option' && !flags.includes(token.rawName));
  const typed = unknown && args[unknown.index];
  if (typed) throw new Error(`There is no flag ${typed}.${await didYouMean(typed, flags)}`);
  if (positionals.length > 1)
    throw new Error(
      `Expected one file, but got ${positionals.length} words. Quote a path or command that has spaces. Use ${USAGE}.`,
    );

  const { check, commit, branch, 'no-check': isUnchecked, 'max-iterations': limit, 'time-limit': time } = values;
  if (typeof commit === 'string' || typeof isUnchecked === 'string')
    throw new Error('--commit and --no-check take no value.');
  if (check && isUnchecked) throw new Error('Give --check or --no-check, not both.');
  if (typeof check === 'boolean' || /^(\s*$|--)/.test(check ?? 'none')) throw new Error('--check needs a command.');
  if (typeof branch === 'boolean' || branch === '') throw new Error('--branch needs a name.');
  const limits = { max_iterations: iterationsIn(limit), max_minutes: minutesIn(time) };
  // A branch is of use only with commits.
  return { word: positionals[0], check, isUnchecked, commit: branch ? true : commit, branch, ...limits };
}

function iterationsIn(limit: string | boolean | undefined): number | undefined {
  if (limit === undefined) return undefined;
  if (!/^[1-9]\d{0,5}$/.test(String(limit))) throw new Error('--max-iterations needs a whole number of at least 1.');
  return Number(limit);
}

function minutesIn(time: string | boolean | undefined): number | undefined {
  if (time === undefined) return undefined;
  const [, hours = 0, minutes = 0] = /^(?:(\d+(?:\.\d+)?)h)?(?:(\d+)m(?:in)?)?$/.exec(String(time)) ?? [];
  const total = Math.ceil(Number(hours) * 60 + Number(minutes));
  if (!total) throw new Error('--time-limit needs hours or minutes, such as 8h, 90m or 1h30m.');
  return total;
}
