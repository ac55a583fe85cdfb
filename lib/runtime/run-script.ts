/**
 * Runs one script on an event, within its time limit. Whatever goes wrong stops no other script: it becomes a fault,
 * which is kept for `doctor` and shown to the user once per session.
 */
import { basename, join } from 'node:path';
import { clientName } from '../clients/environment.ts';
import { readState, updateCache } from '../files/state.ts';
import { now } from '../processes.ts';
import { commandLine, type Project, projectPath } from '../project.ts';
import { redact } from '../redact.ts';
import type { Session } from '../session.ts';
import { oneLine } from '../text.ts';
import { within, withinSync } from '../time-limit.ts';
import { asFields, asText, errorMessage, type Fields, isFields } from '../values.ts';
import type { Answer } from './answers.ts';
import { accepts, CONTEXT_BUDGET, type Said, showsNotices } from './envelope.ts';
import { type HookEvent, isToolEvent, TOOL_EVENTS } from './events.ts';
import { asWired, handlerFor, isStartedByUs, starvedEvent, unknownHandlers } from './handlers.ts';
import type { Hook, Reply } from './hook.ts';
import { type Config, defaultOptions, resolveOptions, switchOf } from './options.ts';
import { limitChildren } from './stdio.ts';

const DEFAULT_TIMEOUT_SECONDS = 10;

export interface Script {
  name: string;
  file: string;
  /** Spares it the guards against endless loops and stray output, which cost more than most handlers do. */
  isAsShipped?: boolean;
  load(): Promise<{ default?: Hook }>;
}

export interface Turn {
  isBlocked?: boolean;
  event: HookEvent;
  session: Session;
  config: Config;
  /** Rewrites a stack trace to name source files. */
  unbundle?(stack: string): string;
}

export interface Given extends Said {
  answer: Answer;
}

export interface Fault {
  /** What makes two faults the same one: a script and a line, or the message. */
  key: string;
  message: string;
}

export const asFault = (message: string): Fault => ({ key: message, message });

export interface Outcome {
  script: Script;
  hook?: Hook;
  /** Whether the script has no handler for this event and tool. */
  isIdle?: boolean;
  given: Given[];
  faults: Fault[];
  /** Why the script did not have its say: it was skipped, or one of its handlers can never be called. */
  failure?: string;
  milliseconds: number;
}

export async function runScript(script: Script, turn: Turn): Promise<Outcome> {
  const started = now();
  const outcome: Outcome = { script, given: [], faults: [], milliseconds: 0 };
  try {
    outcome.given = await answersOf(script, turn, outcome);
  } catch (error) {
    const place = projectPath(turn.session.project.root, placeOf(error, script, turn));
    outcome.failure = `${script.name} was skipped (${place}): ${oneLine(redact(errorMessage(error)), 400)}`;
    outcome.faults.push({ key: `${script.name} ${place}`, message: outcome.failure });
  }
  limitChildren(Number.POSITIVE_INFINITY);
  return { ...outcome, milliseconds: now() - started };
}

async function answersOf(script: Script, turn: Turn, outcome: Outcome): Promise<Given[]> {
  const { event, session, config } = turn;
  const chosen = switchOf(config, script.name);
  if (chosen === false) return [];
  const hook = (await script.load()).default;
  if (!hook) throw new Error('it must `export default defineHook(import.meta, { … })`');
  if (!(chosen ?? hook.enabled ?? true)) return [];
  outcome.hook = hook;

  if (!script.isAsShipped) await noteMisspelt(hook, event.hook_event_name, outcome);
  const handler = handlerFor(hook, event);
  outcome.isIdle = !handler && script.isAsShipped;
  if (outcome.isIdle || (hook.onlyIn && hook.onlyIn !== clientName())) return [];

  const { options, problems } = await resolveOptions(config, script.name, hook);
  outcome.faults.push(...problems.map(asFault));
  if (!checkWiring(hook, options, turn, outcome) || !handler) return [];
  const limit = (hook.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
  const call = (): Reply | Promise<Reply> =>
    handler(event, { options, session, project: session.project, isBlocked: turn.isBlocked });
  limitChildren(limit);
  const reply = await within(limit, script.isAsShipped ? call() : withinSync(limit, call));
  return [reply].flat().flatMap((answer) => (answer ? checked(answer, script, event.hook_event_name) : []));
}

async function noteMisspelt(hook: Hook, event: string, outcome: Outcome): Promise<void> {
  for (const { name, isMisspelt, message } of await unknownHandlers(hook)) {
    if (!isMisspelt || name === event) continue;
    outcome.failure = `${outcome.script.name}: ${message}`;
    outcome.faults.push(asFault(outcome.failure));
  }
}

/**
 * Notes a matcher that has fallen behind an edit to the script or its options. Gives false for a call that the options
 * do not ask for, and that has come only because another script wants it.
 */
function checkWiring(hook: Hook, options: Fields, { event, session, unbundle }: Turn, outcome: Outcome): boolean {
  const { name, isAsShipped } = outcome.script;
  const { root } = session.project;
  const current = event.hook_event_name;
  if (!unbundle || !isToolEvent(current)) return true;
  const [usual, chosen] = [hook.wiring?.(defaultOptions(hook)), hook.wiring?.(options)];
  const rewired = TOOL_EVENTS.filter((each) => String(chosen?.[each]) !== String(usual?.[each]));
  const wired = asWired(hook, options);
  const starved = (!isAsShipped || rewired.length > 0) && starvedEvent(name, wired, current, rewired, root);
  if (starved) {
    const enable = commandLine(root, `enable ${name}`);
    outcome.faults.push(asFault(`${name} wants tools that the ${starved} matcher keeps from it. Run: ${enable}`));
  }
  return !chosen || Boolean(handlerFor(wired, event)) || !isStartedByUs(current, root);
}

/** An empty context is no answer. Any other answer needs some text, and the script's name will do. */
function checked(answer: Answer, script: Script, event: string): Given[] {
  if (typeof answer.render !== 'function') throw new Error('a handler must return context, deny or another answer');
  const { action, replacement } = answer;
  if (!accepts(event, action)) throw new Error(`${event} cannot take the answer "${action}"`);
  if (action === 'replace-input' && !isFields(replacement)) throw new Error('replaceInput needs an object');
  // What cannot be written must fail now, and not cost the other scripts their answers.
  if (action === 'replace-output' && !JSON.stringify(replacement)) throw new Error('replaceOutput needs a value');
  if (action === 'replace-input') JSON.stringify(replacement);

  const text = String(answer.render(CONTEXT_BUDGET) || '');
  if (action === 'inject' && !text) return [];
  return [{ answer, action, replacement, text: text || `(${script.name})` }];
}

/** The script's own line in the stack, even when the error arose in lib/. */
function placeOf(error: unknown, script: Script, { unbundle }: Turn): string {
  const { stack, place } = asFields(error);
  if (place) return asText(place);
  const trace = unbundle?.(asText(stack)) ?? asText(stack);
  const line = /^\d+/.exec(trace.split(`${basename(script.file)}:`)[1] ?? '');
  return line ? `${script.file}:${line[0]}` : script.file;
}

interface Recorded extends Fault {
  at: string;
  /** The latest sessions whose user was shown it. */
  told: string[];
}

const faultsFile = (project: Project): string => join(project.cacheDir, 'faults.json');

export const recentFaults = (project: Project): Recorded[] =>
  readState<{ faults?: Recorded[] }>(faultsFile(project))?.faults ?? [];

/** Records `faults` and gives the messages to show now. A start also shows those that nobody could be told of. */
export function faultsToShow(session: Session, event: string, faults: Fault[]): string[] {
  const show: string[] = [];
  try {
    const overdue = event === 'SessionStart' && recentFaults(session.project).some(({ told }) => !told.length);
    if (!faults.length && !overdue) return [];
    updateCache<{ faults: Recorded[] }>(faultsFile(session.project), (state) => {
      const known = new Map(state?.faults?.map((fault) => [fault.key, fault]));
      const keys = faults.map((fault) => redact(fault.key));
      for (const [index, key] of keys.entries()) {
        const message = redact(faults[index]?.message ?? '');
        known.set(key, { told: [], ...known.get(key), key, message, at: new Date().toISOString() });
      }
      for (const fault of known.values()) {
        const isDue = keys.includes(fault.key) ? !fault.told.includes(session.id) : overdue && !fault.told.length;
        if (!isDue || !showsNotices(event)) continue;
        show.push(fault.message);
        fault.told = [...fault.told, session.id].slice(-50);
      }
      return { faults: [...known.values()].slice(-50) };
    });
    return show;
  } catch {
    // With nowhere to note that the user was told, telling them at the start only is the nearest to once.
    return event === 'SessionStart' ? faults.map((fault) => redact(fault.message)) : [];
  }
}
