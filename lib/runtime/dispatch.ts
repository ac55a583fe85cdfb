/** Runs the scripts of one event in one process, and logs and merges what they say. */

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { clientKeepsTranscript, clientProjectDir } from '../clients/environment.ts';
import { listFolder, updateCache } from '../files/state.ts';
import { commandLine, installDir, projectRoot } from '../project.ts';
import { redact } from '../redact.ts';
import { saveKnown, useSecretsOf } from '../redaction/known.ts';
import {
  forgetOnce,
  logEntries,
  logFile,
  once,
  openSession,
  projectOfSession,
  removeMemos,
  sessionId,
} from '../session.ts';
import { oneLine } from '../text.ts';
import { within } from '../time-limit.ts';
import { asFields, asText, type Fields } from '../values.ts';
import type { Action } from './answers.ts';
import { envelope, fit, type Said, shareBudget, showsNotices, softened } from './envelope.ts';
import type { HookEvent } from './events.ts';
import { noteEvent } from './last-event.ts';
import { loadConfig, resolveOptions, switchOf, unknownHooks } from './options.ts';
import { ensureOnPath } from './path.ts';
import { asFault, faultsToShow, type Given, type Outcome, runScript, type Script, type Turn } from './run-script.ts';
import { isPlugin, userOptionsDir, withCommandNames } from './user-wide.ts';
import { logKeeper } from './wiring.ts';

export interface Launch extends Pick<Turn, 'unbundle'> {
  scripts: Script[];
  /** Set for a user-wide install, and for the plugin. */
  isUserWide?: boolean;
  /** By event and tool, the scripts that need not be loaded. The launcher stores it with the bundle. */
  idle?: Record<string, string[]>;
}

const ADVICE_MS = 5000;
/** The events that can afford a search for env files. Handoffs and archives are written at these. */
const SEARCHING_EVENTS = ['SessionStart', 'PreCompact', 'SessionEnd'];

type Undo = () => void;

/** With the ways to take back the script's changes to the session's memos. */
type Run = Outcome & { undos: Undo[] };

/** Gives the text for standard output, and warnings for standard error. */
export async function dispatch(event: HookEvent, launch: Launch): Promise<{ output: string; warnings: string[] }> {
  const name = event.hook_event_name;
  const undos: Undo[] = [];
  const turn = openTurn(event, launch, (undo) => undos.push(undo));
  useSecretsOf(() => turn.session.project, SEARCHING_EVENTS.includes(name) ? 'search-and-save' : 'saved');
  // A secret in a prompt must be known before a command reuses it, whether or not a script stores the prompt.
  if (name === 'UserPromptSubmit') redact(asText(event.prompt));
  const problems = [...turn.config.problems, ...(name === 'SessionStart' ? await atStart(turn) : [])];

  const runs: Run[] = [];
  const { scripts, idle = {} } = launch;
  const kind = `${name} ${asText(event.tool_name)}`;
  for (const script of scripts.filter((each) => !idle[kind]?.includes(each.name))) {
    const outcome = await runScript(script, turn);
    passOnReplacements(outcome, runs, turn);
    turn.isBlocked ||= gives(outcome, 'block');
    runs.push({ ...outcome, undos: undos.splice(0) });
  }
  idle[kind] ??= runs.filter(({ isIdle }) => isIdle).map(({ script }) => script.name);
  // The script that failed may be the one that would have said no.
  if (runs.some(({ failure }) => failure)) withdraw(runs, 'allow');
  if (name === 'UserPromptSubmit' && runs.some((run) => gives(run, 'block'))) takeBackContext(runs);

  const given = runs.flatMap((run) => run.given);
  shareRoom(given.filter(({ action }) => action === 'inject'));
  logAnswers(turn, runs);
  saveKnown();
  if (name === 'SessionEnd' && !turn.session.keepsText) removeMemos(turn.session);

  const faults = [...problems.map(asFault), ...runs.flatMap((run) => run.faults)];
  const reports = faultsToShow(turn.session, name, faults).map((message) => `Hookline: ${message}`);
  if (launch.isUserWide && isPlugin()) renameCommands(given);
  // Whatever reads a script that runs by itself expects a block to be one.
  const said: Said[] = launch.unbundle ? softened(name, [...given]) : [...given];
  if (launch.isUserWide && isPlugin() && showsNotices(name)) said.push(...(await newAdvice(runs, turn)));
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
  const session = openSession(project, id, event.transcript_path, { onChange, keepsText: clientKeepsTranscript() });
  const config = loadConfig(project, isUserWide ? userOptionsDir() : undefined);
  if (unbundle) noteEvent(project);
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

function renameCommands(given: Given[]): void {
  // An answer that stands in for a tool's output quotes the user's code, which must stay as it is.
  const ownWords = given.filter(({ answer }) => answer.details?.avoided_chars === undefined);
  for (const each of ownWords) each.text = withCommandNames(each.text);
}

/** No `init` prints a plugin's advice. Each script is asked once per session, and each line is shown once per project. */
async function newAdvice(runs: Run[], { session, config }: Turn): Promise<Said[]> {
  const { project } = session;
  const fresh: string[] = [];
  for (const { script, hook } of runs) {
    try {
      if (!hook?.advise || once(session, 'advice').has(script.name)) continue;
      once(session, 'advice').claim(script.name);
      const { options } = await resolveOptions(config, script.name, hook);
      const lines = await within(ADVICE_MS, hook.advise({ options, project }));
      if (lines.length === 0) continue;
      updateCache<{ told: string[] }>(join(project.sharedCacheDir, 'advice.json'), ({ told } = { told: [] }) => {
        const untold = lines.filter((line) => !told.includes(line));
        fresh.push(...untold);
        return untold.length ? { told: [...told, ...untold] } : undefined;
      });
    } catch {
      // `doctor` gives the same advice.
    }
  }
  return fresh.map((line) => ({ action: 'notice', text: `Hookline: ${line}` }));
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

/** Writes the log's `hook` entries: what each script answered, or why it failed. */
function logAnswers(turn: Turn, outcomes: Outcome[]): void {
  const entries = outcomes.flatMap((outcome) => entriesOf(outcome, turn));
  try {
    if (entries.length === 0 || isLogOff(turn) || isTrial(turn)) return;
    logEntries(turn.session, 'hook', entries);
  } catch {
    // The answer matters more than its record, and the script that keeps the log reports that it cannot be written.
  }
}

function entriesOf({ script, given, failure, milliseconds }: Outcome, { event }: Turn): Fields[] {
  const entryOf = (text: string, fields: Fields): Fields => ({
    hook: script.name,
    event: event.hook_event_name,
    summary: oneLine(redact(text), 240),
    ...fields,
    duration_ms: Math.round(milliseconds),
    agent_id: event.agent_id,
  });
  const answers = given
    .filter(({ action }) => action !== 'approve')
    .map(({ text, action, answer }) => entryOf(text, { chars: text.length, ...answer.details, action }));
  return failure ? [entryOf(failure, { action: 'fail', chars: 0 }), ...answers] : answers;
}

/** A script that is tried by hand starts no log, so that the report gains no session. */
const isTrial = ({ unbundle, session }: Turn): boolean =>
  !unbundle && !clientProjectDir() && !existsSync(logFile(session.project, session.id));

function isLogOff({ config }: Turn): boolean {
  const hasSwitches = config.layers.some(({ values }) =>
    Object.values(values).some((each) => 'enabled' in asFields(each)),
  );
  return (hasSwitches || Boolean(process.env.HOOKLINE_DISABLE)) && switchOf(config, logKeeper()) === false;
}
