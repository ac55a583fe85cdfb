/** Starts `claude -p` for one run, and reads what it says that the run cost. */
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { userConfigDir } from '../../project.ts';
import { runBounded } from '../../time-limit.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';

/** Only the client can end the model's commands, which would otherwise go on writing in the lane. */
const GRACE_SECONDS = 5;

interface Launch {
  cwd: string;
  model: string;
  env: Record<string, string>;
  sessionId: string;
  prompt: string;
  args: string[];
  /** Folders that the model is not to read. */
  hidden: string[];
  /** The dollars that the experiment has left, which may be infinite. */
  budget: number;
  seconds: number;
  signal: AbortSignal;
}

export interface Ending {
  exitCode?: number;
  timedOut: boolean;
  output: string;
  seconds: number;
  /** `null` unless the client ended by itself and said so. */
  cost: number | null;
  /** The client does not know a model's price, and made one up. */
  isCostGuessed: boolean;
  /** The experiment's budget stopped it, so it says nothing about the lane. */
  isOutOfBudget: boolean;
}

export async function runClient(launch: Launch): Promise<Ending> {
  const { cwd, model, sessionId, prompt, args, hidden, budget, seconds, signal } = launch;
  // Only the JSON formats have the cost. Of two values for one flag, the client takes the last.
  const options = { 'output-format': { type: 'string' }, 'max-budget-usd': { type: 'string' } } as const;
  const given = parseArgs({ args, options, strict: false }).values;
  const wantsText = (given['output-format'] ?? 'text') === 'text';
  const isCapped = budget < Number(given['max-budget-usd'] ?? Infinity);
  const command = [
    ...['claude', '-p', '--disallowedTools', ...hidden.map(readRule)],
    ...['--model', model, '--session-id', sessionId, ...args],
    ...(wantsText ? ['--output-format', 'json'] : []),
    ...(isCapped ? ['--max-budget-usd', String(budget)] : []),
  ];

  const began = performance.now();
  // The client has a memory of its own, which would carry one repeat's findings into the next.
  const env = { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1', ...launch.env, CLAUDE_PROJECT_DIR: cwd };
  const ran = await runBounded(command, { cwd, seconds, env, signal, input: prompt, graceSeconds: GRACE_SECONDS });
  const { line, result } = lastResult(ran.output, sessionId) ?? {};
  const cost = ran.exitCode === undefined ? undefined : result?.total_cost_usd;
  const answer = asText(result?.result) || asList(result?.errors).join('\n');
  return {
    ...ran,
    output: wantsText && line ? ran.output.replace(line, () => answer) : ran.output,
    seconds: Math.round((performance.now() - began) / 100) / 10,
    cost: typeof cost === 'number' ? cost : null,
    isCostGuessed: Object.values(asFields(result?.modelUsage)).some((use) => asFields(use).costBasis === 'unknown'),
    isOutOfBudget: isCapped && result?.subtype === 'error_max_budget_usd',
  };
}

/** A rule's path is a glob, with `//` for the root. A `?` stands in for each sign that has a meaning in a rule. */
function readRule(folder: string): string {
  const path = process.platform === 'win32' ? `/${folder.replace(':', '').replaceAll('\\', '/')}` : folder;
  return `Read(/${path.replace(/[\\*[\]()]/g, '?')}/**)`;
}

/** A line is one message, or with `json` and `--verbose` a list of them all. The last result has the whole cost. */
function lastResult(output: string, sessionId: string): { line: string; result: Fields } | undefined {
  for (const line of output.split('\n').reverse()) {
    const result = messagesIn(line).findLast(({ type, session_id }) => type === 'result' && session_id === sessionId);
    if (result) return { line, result };
  }
  return undefined;
}

function messagesIn(line: string): Fields[] {
  try {
    return [JSON.parse(line)].flat().map(asFields);
  } catch {
    // Warnings come through the same pipe.
    return [];
  }
}

/** The client loads these instruction files from each folder on the way up. */
export function instructionsAbove(dir: string): string[] {
  const found = ['CLAUDE.md', 'CLAUDE.local.md', '.claude/CLAUDE.md']
    .map((name) => join(dir, name))
    .filter((file) => dirname(file) !== userConfigDir() && existsSync(file));
  return dirname(dir) === dir ? found : [...found, ...instructionsAbove(dirname(dir))];
}
