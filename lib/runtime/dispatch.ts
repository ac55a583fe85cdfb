/** Runs the scripts of one event in one process. A script that fails is skipped, and the others still answer. */
import { basename, dirname, join } from 'node:path';
import { listFolder } from '../files/state.ts';
import { now } from '../processes.ts';
import { commandLine, installDir, projectPath, projectRoot } from '../project.ts';
import { redact } from '../redact.ts';
import { openSession, projectOfSession, type Session, sessionId } from '../session.ts';
import { oneLine } from '../text.ts';
import { asFields, asText, errorMessage, type Fields } from '../values.ts';
import type { Answer } from './answers.ts';
import { accepts, CONTEXT_BUDGET, envelope, fit, type Said, shareBudget } from './envelope.ts';
import type { HookEvent } from './events.ts';
import { type Fault, faultsToShow } from './faults.ts';
import type { Hook, HookContext, Reply } from './hook.ts';
import { type Config, loadConfig, resolveOptions, switchOf, unknownHooks } from './options.ts';
import { within, withinSync } from './time-limit.ts';

const DEFAULT_TIMEOUT_SECONDS = 10;

export interface Script {
  name: string;
  file: string;
  /** Spares it the watchdog for endless loops, whose thread costs more than most handlers do. */
  isAsShipped?: boolean;
  load(): Promise<{ default?: Hook }>;
}

export interface Launch {
  scripts: Script[];
  /** Set for a user-wide install. */
  isUserWide?: boolean;
  /** Rewrites a stack trace to name source files. */
  unbundle?(stack: string): string;
}

interface Given extends Said {
  script: Script;
  answer: Answer;
  milliseconds: number;
}

type Undo = () => void;

/** What one script answered, and how to take back its changes to the session's memos. */
interface Run {
  given: Given[];
  undos: Undo[];
}

interface Turn extends Launch {
  event: HookEvent;
  session: Session;
  config: Config;
  faults: Fault[];
}

/** Gives the text for standard output, and warnings for standard error. */
export async function dispatch(event: HookEvent, launch: Launch): Promise<{ output: string; warnings: string[] }> {
  const name = event.hook_event_name;
  const id = sessionId(event.session_id);
  const root = projectRoot(event.cwd);
  const project = projectOfSession(root, id, name === 'SessionStart' ? event.cwd || root : undefined);
  const undos: Undo[] = [];
  const session = openSession(project, id, event.transcript_path, (undo) => undos.push(undo));
  const config = loadConfig(project, launch.isUserWide ? dirname(installDir) : undefined);
  const turn: Turn = { ...launch, event, session, config, faults: config.problems.map(asFault) };

  if (name === 'SessionStart' && launch.unbundle) {
    const installed = listFolder(join(installDir, 'hooks')).map((file) => basename(file, '.ts'));
    turn.faults.push(...(await unknownHooks(config, installed)).map(asFault));
    if (project.lane?.problem) turn.faults.push(asFault(`${project.lane.problem}. The log stays in the project.`));
  }

  const runs: Run[] = [];
  for (const script of launch.scripts) runs.push({ given: await run(script, turn), undos: undos.splice(0) });
  const isPromptBlocked = name === 'UserPromptSubmit' && runs.some((each) => gives(each, 'block'));
  const given = runs.flatMap((each) => (isPromptBlocked ? withoutContext(each) : each.given));
  shareRoom(given.filter(({ action }) => action === 'inject'));
  for (const { script, action, text, answer, milliseconds } of given) {
    if (action !== 'approve')
      record(turn, script, { ...answer.details, action, chars: text.length }, text, milliseconds);
  }

  const reports = faultsToShow(session, name, turn.faults).map((message) => `Hookline: ${message}`);
  if (reports.length) {
    given.push({
      action: 'notice',
      text: `${reports.join('\n')}\nFor details: ${commandLine(root, 'doctor')}`,
    } as Given);
  }
  return { output: envelope(name, given), warnings: turn.faults.map((fault) => redact(fault.message)) };
}

async function run(script: Script, turn: Turn): Promise<Given[]> {
  const { event, session, config } = turn;
  const started = now();
  try {
    const enabled = switchOf(config, script.name);
    if (enabled === false) return [];
    const hook = (await script.load()).default;
    if (!hook) throw new Error('it must `export default defineHook(import.meta, { … })`');
    const handler = hook[event.hook_event_name] as ((event: HookEvent, context: HookContext) => Reply) | undefined;
    if (!handler || !(enabled ?? hook.enabled ?? true)) return [];

    const { options, problems } = await resolveOptions(config, script.name, hook);
    turn.faults.push(...problems.map(asFault));
    const limit = (hook.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
    const call = (): Reply => handler(event, { options, session, project: session.project });
    const reply = await within(limit, script.isAsShipped ? call() : withinSync(limit, call));

    return [reply].flat().flatMap((answer) => {
      if (!answer) return [];
      if (typeof answer.render !== 'function') throw new Error('a handler must return context, deny, block or notice');
      if (!accepts(event.hook_event_name, answer.action)) {
        throw new Error(`${event.hook_event_name} cannot take the answer "${answer.action}"`);
      }
      const text = String(answer.render(CONTEXT_BUDGET) || (answer.action === 'inject' ? '' : `(${script.name})`));
      return text ? { script, answer, action: answer.action, text, milliseconds: now() - started } : [];
    });
  } catch (error) {
    const place = projectPath(session.project.root, placeOf(error, script, turn));
    const message = `${script.name} was skipped (${place}): ${oneLine(redact(errorMessage(error)), 400)}`;
    turn.faults.push({ key: `${script.name} ${place}`, message });
    record(turn, script, { action: 'fail', chars: 0 }, message, now() - started);
    return [];
  }
}

const gives = ({ given }: Run, action: Answer['action']): boolean => given.some((each) => each.action === action);

/** The model never gets the context of a blocked prompt, so a script must not remember having given it. */
function withoutContext(run: Run): Given[] {
  if (gives(run, 'inject') && !gives(run, 'block')) {
    try {
      for (const undo of run.undos.toReversed()) undo();
    } catch {
      // The block matters more than a note that is now given once too seldom.
    }
  }
  return run.given.filter(({ action }) => action !== 'inject');
}

function shareRoom(contexts: Given[]): void {
  const rooms = shareBudget(contexts.map(({ text }) => text.length));
  for (const [index, given] of contexts.entries()) {
    const room = rooms[index] ?? 0;
    if (given.text.length <= room) continue;
    try {
      given.text = fit(given.answer.render(room), room);
    } catch {
      given.text = fit(given.text, room);
    }
  }
}

/** The script's own line in the stack, even when the error arose in lib/. */
function placeOf(error: unknown, script: Script, { unbundle }: Launch): string {
  const { stack, place } = asFields(error);
  if (place) return asText(place);
  const trace = unbundle?.(asText(stack)) ?? asText(stack);
  const line = /^\d+/.exec(trace.split(`${basename(script.file)}:`)[1] ?? '');
  return line ? `${script.file}:${line[0]}` : script.file;
}

function record({ event, session, config }: Turn, script: Script, fields: Fields, text: string, took: number): void {
  if (switchOf(config, 'capture-session-event') === false) return;
  try {
    session.log('hook', {
      hook: script.name,
      event: event.hook_event_name,
      summary: oneLine(redact(text), 240),
      ...fields,
      duration_ms: Math.round(took),
      agent_id: event.agent_id,
    });
  } catch {
    // The answer matters more than its record, and capture-session-event reports a log that cannot be written.
  }
}

const asFault = (message: string): Fault => ({ key: message, message });
