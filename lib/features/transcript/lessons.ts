/** Finds what may be a lesson in a transcript, in the same pass as the facts. The memory decides what to keep. */
import { basename } from 'node:path';
import { editedFile, isAgentTool } from '../../clients/claude-code/tools.ts';
import { type Result, type Step, wordsOfUser } from '../../clients/claude-code/transcript.ts';
import { redact } from '../../redact.ts';
import { onlyReads, type SimpleCommand } from '../../shell.ts';
import { abridge, oneLine, shortHash } from '../../text.ts';
import { checkKind } from '../../toolchains/index.ts';
import { asText } from '../../values.ts';
import { effectOf, isLacking, isTiedTo, isWrongCommand, liftsSafeguard } from './cures.ts';
import { errorKeys, errorLines } from './errors.ts';
import { brokenRules } from './lint.ts';
import type { ShellRun } from './runs.ts';

/** What a transcript shows that a later session may want to know. */
export interface Finding {
  text: string;
  kind: 'fix' | 'decision' | 'preference' | 'convention';
  /** `request` is the user asking to have it remembered, and `user` is their words at a rejection or a question. */
  origin: 'request' | 'user' | 'evidence';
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
}

interface Failure {
  command: string;
  output: string;
  /** Tool calls since, the commands among them that may have changed something, and the edits. */
  steps: number;
  ran: string[];
  edits: { file: string; change: string; isOwn: boolean }[];
  /** Whether something happened since that may be the real cure, and that we cannot name. */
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

/** What a prompt asks us to remember, or an empty string. "Remember when…?" asks something else. */
export function rememberedIn(prompt: string): string {
  if (!prompt.slice(0, 20).toLowerCase().includes('remember')) return '';
  const [, slash, rest = ''] = /^(?:(\/)|please,? )?remember(?: this\b| that\b)?[\s:,]+([\s\S]+)/i.exec(prompt) ?? [];
  const [paragraph = ''] = slash ? [rest] : rest.split(/\n\s*\n|```/);
  return !slash && /\?(\s|$)|^(how|what|why|the time|when (we|i|you) \w+ed|i (told|said|asked))\b/i.test(paragraph)
    ? ''
    : paragraph.replace(/^to /, '').trim();
}

export function noteLessons(state: LessonState, step: Step, run: ShellRun | undefined): void {
  if (step.kind === 'prompt' && !step.inSubagent) {
    // The user may have mended it themselves.
    for (const failure of state.failures) failure.isUnclear = true;
    const text = rememberedIn(step.text);
    if (text) addLesson(state, step, { text, kind: 'preference', origin: 'request', evidence: '' });
  }
  if (step.kind !== 'result') return;
  if (!step.inSubagent) noteWordsOfUser(state, step);
  if (step.status === 'ok' || step.status === 'failed') noteFix(state, step, run);
  if (run) noteLint(state, step, run);
}

function addLesson({ found }: LessonState, { at }: Step, lesson: Finding): void {
  if (lesson.topic && found.some(({ topic }) => topic === lesson.topic)) return;
  found.push({ ...lesson, at: at || undefined });
  if (found.length > MAX_FOUND) found.shift();
}

function noteWordsOfUser(state: LessonState, step: Result): void {
  const kind = step.status === 'rejected' ? 'preference' : 'decision';
  for (const { said, about } of wordsOfUser(step)) {
    const text = `${abridge(redact(said), 600)} (${about})`;
    addLesson(state, step, { text, kind, origin: 'user', evidence: step.call.id });
  }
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

type Fix = Pick<Finding, 'text' | 'files' | 'error' | 'topic' | 'mustRecur'>;
const quoted = (text: string, max = 140): string => `\`${oneLine(redact(text), max)}\``;

function noteEdit(state: LessonState, { call: { name, input }, status }: Result): undefined {
  const file = status === 'ok' && editedFile(name, input);
  if (!file) return;
  const from = asText(input.old_string);
  const to = asText(input.new_string);
  for (const failure of state.failures) {
    const change = to && from.length + to.length < 200 ? ` (${quoted(from)} → ${quoted(to)})` : '';
    const isOwn = failure.edits.find((edit) => edit.file === file)?.isOwn ?? state.edited.includes(file);
    failure.edits.push({ file, change, isOwn });
  }
  if (!state.edited.includes(file)) state.edited = [...state.edited.slice(-200), file];
}

function noteCommand(state: LessonState, { text }: Result, run: ShellRun): Fix | undefined {
  const { parts, passed } = run;
  const command = run.command.trim();
  if (command.length > 300) return undefined;
  const isLook = looksOnly(parts);
  const same = state.failures.find((failure) => failure.command === command);
  // A search that finds nothing fails too, so a look counts only if it was wrongly written.
  if (passed === false && (!isLook || isWrongCommand(text))) {
    // While the error stays the same, what was tried so far did not cure it.
    const failure = { command, output: text, steps: 0, ran: [], edits: [] };
    state.failures = [...state.failures.filter((other) => other !== same).slice(-4), failure];
  }
  if (!passed) return undefined;

  const wrong = same ? undefined : state.failures.findLast((failure) => isCorrectedBy(failure, command));
  state.failures = state.failures.filter((failure) => failure !== same && failure !== wrong);
  if (!isLook) for (const failure of state.failures) noteBetween(failure, run);
  if (wrong) return liftsSafeguard(command) ? undefined : correctionOf(wrong, command);
  return same && cureOf(same);
}

/** A command that passed while the failure stood. A check changes nothing, unless it builds what was lacking. */
function noteBetween(failure: Failure, run: ShellRun): void {
  const effect = effectOf(run);
  const buildsWhatLacks =
    run.passing[0]?.kind === 'build' && failure.edits.length === 0 && NOT_BUILT.test(failure.output);
  if (effect === 'unclear') failure.isUnclear = true;
  if (effect === 'setup' && (run.passing.length === 0 || buildsWhatLacks)) failure.ran.push(run.command.trim());
}

/** What this machine or project lacks will be lacking next time. A mistyped option may never be typed again. */
function correctionOf(failure: Failure, command: string): Fix {
  const error = keyOf(failure);
  const text = `${failedWith(failure)}; ${quoted(command)} worked instead.`;
  const isPrepared = isTiedTo(leadOf(command, failure.command), failure.output);
  return { text, error, topic: `instead ${error}`, mustRecur: !isLacking(failure.output) && !isPrepared };
}

/** What stands before the earlier command, as in `npm ci && npm test` or `PORT=1 npm test`. */
const leadOf = (command: string, earlier: string): string =>
  command.endsWith(` ${earlier}`) ? command.slice(0, -earlier.length) : '';

function isCorrectedBy({ command, output, steps, edits, ran, isUnclear }: Failure, other: string): boolean {
  if (steps > 4 || edits.length > 0) return false;
  const lead = leadOf(other, command);
  if (lead) return isWrongCommand(output) || (!isUnclear && ran.length === 0 && isTiedTo(lead, output));
  const before = command.split(/\s+/);
  const after = other.split(/\s+/);
  const shared = before.filter((word) => after.some((each) => basename(each) === basename(word))).length;
  const kinds = [checkKind(command), checkKind(other)];
  const isAlike = kinds.every(Boolean) ? kinds[0] === kinds[1] : shared >= Math.max(before.length, after.length) / 2;
  const withoutFiles = (words: string[]): string => words.filter((word, at) => !at || !/[/.]\w/.test(word)).join();
  const isOtherTarget = withoutFiles(before) === withoutFiles(after);
  // Installing what was missing is a cure for the same command, not another way to say it.
  const isCure = /\b(install|add|chmod)\b/.test(other) && !/\b(install|add)\b/.test(command);
  return isWrongCommand(output) && isAlike && !isOtherTarget && !isCure;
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
