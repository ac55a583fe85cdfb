/** Starts `claude -p` for one run, and reads what it says that the run cost. */
import { parseArgs } from 'node:util';
import { readEntries, TEMPLATE } from '../../../lib/runtime/wiring.ts';
import { runBounded } from '../../../lib/time-limit.ts';
import { asFields, asList, asText, type Fields } from '../../../lib/values.ts';
import type { LanePlan } from './manifest.ts';

/** The scripts that stay on in a lane without Hookline's helpers. They tell the model nothing. */
export const LOGGERS = ['capture-session-event', 'session-outcome'];

/** Only the client can end the model's commands, which would otherwise go on writing in the lane. */
const GRACE_SECONDS = 5;

interface Launch {
  cwd: string;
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

export async function runClient(lane: LanePlan, launch: Launch): Promise<Ending> {
  const { cwd, sessionId, prompt, hidden, budget, seconds, signal } = launch;
  const args = [...launch.args, ...lane.args];
  // Only the JSON formats have the cost. Of two values for one flag, the client takes the last.
  const options = { 'output-format': { type: 'string' }, 'max-budget-usd': { type: 'string' } } as const;
  const given = parseArgs({ args, options, strict: false }).values;
  const wantsText = (given['output-format'] ?? 'text') === 'text';
  const isCapped = budget < Number(given['max-budget-usd'] ?? Infinity);
  const command = [
    ...['claude', '-p', '--disallowedTools', ...hidden.map(readRule)],
    ...['--model', lane.model, '--session-id', sessionId, ...args],
    ...(wantsText ? ['--output-format', 'json'] : []),
    ...(isCapped ? ['--max-budget-usd', String(budget)] : []),
  ];

  const began = performance.now();
  const env = environmentOf(lane, cwd);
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

function environmentOf({ env, helpers }: LanePlan, cwd: string): Record<string, string> {
  // The client has a memory of its own, which would carry one repeat's findings into the next.
  const all = { CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1', ...env, CLAUDE_PROJECT_DIR: cwd };
  if (helpers !== false) return all;
  // The project may have committed all of the hooks.
  const shipped = new Set(readEntries(TEMPLATE).flatMap(({ names }) => names));
  const off = [...shipped].filter((name) => !LOGGERS.includes(name));
  return {
    ...all,
    HOOKLINE_DISABLE: [...off, env.HOOKLINE_DISABLE ?? process.env.HOOKLINE_DISABLE ?? []].flat().join(),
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
