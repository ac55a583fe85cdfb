/** Runs the scripts of one event in one process, and merges what they say. */
import { basename, dirname, join } from 'node:path';
import { listFolder } from '../files/state.ts';
import { forgetOnce } from '../once.ts';
import { commandLine, installDir, projectRoot } from '../project.ts';
import { redact } from '../redact.ts';
import { openSession, projectOfSession, sessionId } from '../session.ts';
import { logAnswers } from './answer-log.ts';
import type { Action } from './answers.ts';
import { fit, shareBudget } from './budget.ts';
import { envelope, type Said, softened } from './envelope.ts';
import type { HookEvent } from './events.ts';
import { asFault, faultsToShow } from './faults.ts';
import { starvedScripts } from './matchers.ts';
import { loadConfig, unknownHooks } from './options.ts';
import { ensureOnPath } from './path.ts';
import { type Given, type Outcome, runScript, type Script, type Turn } from './run-script.ts';

export interface Launch extends Pick<Turn, 'unbundle'> {
  scripts: Script[];
  /** Set for a user-wide install. */
  isUserWide?: boolean;
}

type Undo = () => void;

/** With the ways to take back the script's changes to the session's memos. */
type Run = Outcome & { undos: Undo[] };

/** Gives the text for standard output, and warnings for standard error. */
export async function dispatch(event: HookEvent, launch: Launch): Promise<{ output: string; warnings: string[] }> {
  const name = event.hook_event_name;
  const undos: Undo[] = [];
  const turn = openTurn(event, launch, (undo) => undos.push(undo));
  const problems = [...turn.config.problems, ...(name === 'SessionStart' ? await atStart(turn) : [])];

  const runs: Run[] = [];
  for (const script of launch.scripts) {
    const outcome = await runScript(script, turn);
    passOnReplacements(outcome, runs, turn);
    runs.push({ ...outcome, undos: undos.splice(0) });
  }
  // The script that failed may be the one that would have said no.
  if (runs.some(({ failure }) => failure)) withdraw(runs, 'allow');
  if (name === 'UserPromptSubmit' && runs.some((run) => gives(run, 'block'))) takeBackContext(runs);

  const given = runs.flatMap((run) => run.given);
  shareRoom(given.filter(({ action }) => action === 'inject'));
  logAnswers(turn, runs);

  problems.push(...starvedScripts(runs, name, turn.session.project.root));
  const faults = [...problems.map(asFault), ...runs.flatMap((run) => run.faults)];
  const reports = faultsToShow(turn.session, name, faults).map((message) => `Hookline: ${message}`);
  // Whatever reads a script that runs by itself expects a block to be one.
  const said: Said[] = launch.unbundle ? softened(name, [...given]) : [...given];
  if (reports.length) {
    const doctor = commandLine(turn.session.project.root, 'doctor');
    said.push({ action: 'notice', text: `${reports.join('\n')}\nFor details: ${doctor}` });
  }
  return { output: envelope(name, said), warnings: faults.map((fault) => redact(fault.message)) };
}

function openTurn(event: HookEvent, { isUserWide, unbundle }: Launch, onChange: (undo: Undo) => void): Turn {
  const id = sessionId(event.session_id);
  const root = projectRoot(event.cwd);
  const isStart = event.hook_event_name === 'SessionStart' && event.source !== 'compact';
  const project = projectOfSession(root, id, isStart ? event.cwd || root : undefined);
  const session = openSession(project, id, event.transcript_path, onChange);
  const config = loadConfig(project, isUserWide ? dirname(installDir) : undefined);
  return { event, session, config, unbundle };
}

/** Gives the problems that are worth looking for once per start. */
async function atStart({ event, session, config, unbundle }: Turn): Promise<string[]> {
  if (event.source === 'compact') forgetOnce(session);
  // A script that runs by itself is no install, and does not know the others.
  if (!unbundle) return [];
  ensureOnPath(session);
  const installed = listFolder(join(installDir, 'hooks')).map((file) => basename(file, '.ts'));
  const problems = await unknownHooks(config, installed);
  const laneProblem = session.project.lane?.problem;
  return laneProblem ? [...problems, `${laneProblem}. The log stays in the project.`] : problems;
}

/** Later scripts see the input that will run, and the output that the model will get. */
function passOnReplacements({ given }: Outcome, earlier: Outcome[], turn: Turn): void {
  for (const { action, replacement } of given) {
    if (action === 'replace-output') turn.event = { ...turn.event, tool_response: replacement };
    if (action !== 'replace-input') continue;
    turn.event = { ...turn.event, tool_input: replacement };
    // Leave was given for another input.
    withdraw(earlier, 'allow');
  }
}

const gives = ({ given }: Outcome, action: Action): boolean => given.some((each) => each.action === action);

function withdraw(outcomes: Outcome[], action: Action): void {
  for (const outcome of outcomes) outcome.given = outcome.given.filter((each) => each.action !== action);
}

/** The model never gets the context of a blocked prompt, so a script must not remember having given it. */
function takeBackContext(runs: Run[]): void {
  const unheard = runs.filter((run) => gives(run, 'inject') && !gives(run, 'block'));
  try {
    for (const undo of unheard.flatMap((run) => run.undos).reverse()) undo();
  } catch {
    // The block matters more than a note that is now given once too seldom.
  }
  withdraw(runs, 'inject');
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
