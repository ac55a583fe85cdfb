/** Finds what may be a lesson in a transcript, in the same pass as the facts. The memory decides what to keep. */
import { basename } from 'node:path';
import { editedFile, isAgentTool, type Result, replacementIn, type Step } from '../../clients/index.ts';
import { redact } from '../../redact.ts';
import { commitIn, onlyReads, type SimpleCommand } from '../../shell.ts';
import { oneLine, shortHash } from '../../text.ts';
import { runnerNeverStarted, strongestKind } from '../../toolchains/index.ts';
import { effectOf, isTiedTo, liftsSafeguard } from './cures.ts';
import { errorKeys, errorLines } from './errors.ts';
import { brokenRules } from './lint.ts';
import type { ShellRun } from './runs.ts';
import { changeBetween, plainCommand, unaidedSteps } from './variants.ts';

/** What a transcript shows that a later session may want to know. */
export interface Finding {
  text: string;
  kind: 'fix' | 'preference' | 'convention';
  /** `request` is the user's `/remember`. */
  origin: 'request' | 'evidence';
  /** The call that showed it. */
  evidence: string;
  at?: string;
  files?: string[];
  /** For a fix, the key of the error that it cures. */
  error?: string;
  /** What another session must show for it to be the same lesson, whatever the wording. */
  topic?: string;
  /** Seen once, it may be a slip. */
  mustRecur?: boolean;
  /** For a variant, a hash of the command that failed. */
  replaces?: string;
}

interface Failure {
  command: string;
  output: string;
  /** Tool calls since, the commands among them that may have changed something, and the edits. */
  steps: number;
  ran: string[];
  edits: { file: string; change: string; isOwn: boolean }[];
  /** Set if a later pass teaches nothing: the real cure may be one that we cannot name, or it is a look or a commit. */
  isUnclear?: boolean;
}

export interface LessonState {
  failures: Failure[];
  /** Files that the session has edited. Mending one of these is its ordinary work, and teaches nothing. */
  edited: string[];
  found: Finding[];
}

export const newLessonState = (): LessonState => ({ failures: [], edited: [], found: [] });

/** Past these, it is no longer clear what cured the failure. */
const MAX_STEPS = 15;
const MAX_CHANGES = 3;
const MAX_STEPS_TO_VARIANT = 4;
const MAX_FOUND = 300;
const MAX_RULES = 10;
const NOT_BUILT = /cannot find module|failed to resolve|no such file/i;

/** A snippet that is tried out, or a question for a version, is no step of the work either. */
function looksOnly(parts: SimpleCommand[]): boolean {
  const isProbe = ({ args, outputs }: SimpleCommand): boolean =>
    /^(-[ce]|--version|--help)$/.test(args[0] ?? '') && outputs.length === 0;
  const sources = parts.filter((command) => !parts.some(({ next }) => next === command));
  return sources.every((command) => onlyReads(command) || isProbe(command));
}

/** The text of a `/remember`. Nothing for any other prompt. */
export const rememberedIn = (prompt: string): string | undefined =>
  /^\/remember\b[\s:,]*(.*)/is.exec(prompt)?.[1]?.trim();

export function noteLessons(state: LessonState, step: Step, run: ShellRun | undefined): void {
  if (step.kind === 'prompt' && !step.inSubagent) {
    // The user may have mended it themselves.
    for (const failure of state.failures) failure.isUnclear = true;
    const text = rememberedIn(step.text);
    if (text) addLesson(state, step, { text, kind: 'preference', origin: 'request', evidence: '' });
  }
  if (step.kind !== 'result') return;
  if (step.status === 'ok' || step.status === 'failed') noteFix(state, step, run);
  if (run) noteLint(state, step, run);
}

function addLesson({ found }: LessonState, { at }: Step, lesson: Finding): void {
  if (lesson.topic && found.some(({ topic }) => topic === lesson.topic)) return;
  found.push({ ...lesson, at: at || undefined });
  if (found.length > MAX_FOUND) found.shift();
}

/**
 * A search or a page may quote a linter that never ran here. A warning that lets the check pass, or a finding in a file
 * that the session left alone, is there in every session without anyone breaking a rule.
 */
function noteLint(state: LessonState, step: Result, { parts, unknown, passed }: ShellRun): void {
  const hasFailed = passed === false || unknown.length > 0;
  if (!hasFailed || state.edited.length === 0) return;
  const rules = brokenRules(step.text, (file) => state.edited.some((edited) => basename(edited) === basename(file)));
  if (rules.length === 0 || looksOnly(parts)) return;
  for (const { rule, message } of rules.slice(0, MAX_RULES)) {
    addLesson(state, step, {
      text: `New code keeps breaking the lint rule ${quoted(rule)}, as in "${oneLine(redact(message), 160)}".`,
      kind: 'convention',
      origin: 'evidence',
      evidence: step.call.id,
      files: [],
      topic: `lint ${rule}`,
      mustRecur: true,
    });
  }
}

function noteFix(state: LessonState, step: Result, run: ShellRun | undefined): void {
  for (const failure of state.failures) failure.steps++;
  state.failures = state.failures.filter(({ steps }) => steps <= MAX_STEPS);
  if (isAgentTool(step.call.name)) for (const failure of state.failures) failure.isUnclear = true;
  const fix = run ? noteCommand(state, step, run) : noteEdit(state, step);
  if (fix) addLesson(state, step, { ...fix, kind: 'fix', origin: 'evidence', evidence: step.call.id });
}

type Fix = Pick<Finding, 'text' | 'files' | 'error' | 'topic' | 'mustRecur' | 'replaces'>;
const quoted = (text: string, max = 140): string => `\`${oneLine(redact(text), max)}\``;

function noteEdit(state: LessonState, { call: { name, input }, status }: Result): undefined {
  const file = status === 'ok' && editedFile(name, input);
  if (!file) return;
  const [from = '', to = ''] = replacementIn(input);
  for (const failure of state.failures) {
    const change = to && from.length + to.length < 200 ? ` (${quoted(from)} → ${quoted(to)})` : '';
    const isOwn = failure.edits.find((edit) => edit.file === file)?.isOwn ?? state.edited.includes(file);
    failure.edits.push({ file, change, isOwn });
  }
  if (!state.edited.includes(file)) state.edited = [...state.edited.slice(-200), file];
}

function noteCommand(state: LessonState, { text }: Result, run: ShellRun): Fix | undefined {
  const { parts, passed } = run;
  const command = plainCommand(run.command);
  if (command.length > 300) return undefined;
  const same = state.failures.find((failure) => failure.command === command);
  // A search that finds nothing fails too, and prints nothing.
  if (passed === false && text.includes('\n')) {
    // While the error stays the same, what was tried so far did not cure it.
    const isUnclear = looksOnly(parts) || Boolean(commitIn(command));
    const failure = { command, output: text, steps: 0, ran: [], edits: [], isUnclear };
    state.failures = [...state.failures.filter((other) => other !== same).slice(-4), failure];
  }
  if (!passed) return undefined;

  // A command that passes as it was written needs no variant.
  const passes = [command, ...unaidedSteps(command)];
  state.found = state.found.filter(({ replaces }) => !replaces || !passes.some((each) => shortHash(each) === replaces));
  state.failures = state.failures.filter((failure) => !passes.includes(failure.command));
  if (!looksOnly(parts)) for (const failure of state.failures) noteBetween(failure, run);
  if (same) return cureOf(same);
  return state.failures.map((failure) => variantOf(failure, command)).findLast(Boolean);
}

/** A command that passed while the failure stood. A check changes nothing, unless it builds what was lacking. */
function noteBetween(failure: Failure, run: ShellRun): void {
  const effect = effectOf(run);
  const check = strongestKind(run.passing);
  const buildsWhatLacks = check === 'build' && failure.edits.length === 0 && NOT_BUILT.test(failure.output);
  if (effect === 'unclear') failure.isUnclear = true;
  if (effect === 'setup' && (!check || buildsWhatLacks)) failure.ran.push(plainCommand(run.command));
}

/** A missing program or task will be missing next time. Any other mistake may never be made again. */
function variantOf(failure: Failure, command: string): Fix | undefined {
  const { steps, edits, ran, output } = failure;
  const isSoleChange = steps <= MAX_STEPS_TO_VARIANT && edits.length === 0 && ran.every((each) => each === command);
  const change = isSoleChange && !liftsSafeguard(command) && changeBetween(failure.command, command);
  if (!change) return undefined;
  return {
    text: `${failedWith(failure)}; ${quoted(command)} worked instead.`,
    error: keyOf(failure),
    topic: `variant ${redact(change)}`,
    mustRecur: !runnerNeverStarted(output),
    replaces: shortHash(failure.command),
  };
}

function cureOf(failure: Failure): Fix | undefined {
  const { command, output, ran, edits, isUnclear } = failure;
  const files = [...new Set(edits.map(({ file }) => file))];
  const changes = files.length + ran.length;
  // A linter or a type checker that is answered with an edit has explained itself.
  const isRoutine =
    edits.length > 0 &&
    (edits.every(({ isOwn }) => isOwn) ||
      edits.length > MAX_CHANGES ||
      /\b(lint|ruff|eslint|tsc|mypy|pyright|ty check)\b/.test(command));
  if (changes === 0 || changes > MAX_CHANGES || isRoutine || isUnclear) return undefined;
  const steps = [
    ...ran.map((each) => `running ${quoted(each)}`),
    ...files.map((file) => `changing ${basename(file)}${edits.find((edit) => edit.file === file)?.change}`),
  ];
  const error = keyOf(failure);
  const topic = `cure ${error} ${shortHash([...ran, ...files.map((file) => basename(file))].join())}`;
  const text = `${failedWith(failure)}; it passed after ${steps.join(' and ')}.`;
  const mayBeChance = edits.length === 0 && !ran.some((each) => isTiedTo(each, output));
  return { text, files, error, topic, mustRecur: mayBeChance || undefined };
}

function failedWith({ command, output }: Failure): string {
  const line = errorLines(redact(output))[0] ?? redact(output).trim().split('\n').at(-1) ?? '';
  return `${quoted(command)} failed with the output "${oneLine(line, 160)}"`;
}

const keyOf = ({ command, output }: Failure): string | undefined => errorKeys(command, redact(output))[0];
