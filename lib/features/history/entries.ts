/** Decides what the archive keeps of each step of a transcript. */
import {
  agentResultOf,
  editedFile,
  isAgentTool,
  isClientCommand,
  isShellTool,
  planInPrompt,
  proposedPlan,
  type Result,
  type Step,
  shellCommand,
  wordsOfUser,
} from '../../clients/index.ts';
import { redact } from '../../redact.ts';
import { gitArguments, type SimpleCommand, withoutContents } from '../../shell.ts';
import { abridge, memoize, oneLine, shortHash } from '../../text.ts';
import { commitOf, errorLines, isOneFile, type ShellRun, shellRunOf, shellWrites } from '../transcript/index.ts';

const MESSAGE_KINDS = ['prompt', 'reply', 'plan', 'report'] as const;
export const KINDS = [...MESSAGE_KINDS, 'command', 'file', 'commit'] as const;

export interface Entry {
  /** The same for the same step, whichever copy of the transcript it is read from. */
  key: string;
  at: string;
  kind: (typeof KINDS)[number];
  text: string;
  /** How a command or a plan fared. */
  result?: string;
  /** The telling lines of a command that failed. */
  error?: string;
  /** It is the work of a subagent. */
  agent?: true;
}

type Draft = Pick<Entry, 'kind' | 'text' | 'result' | 'error'>;

/** Something that was said, where the other entries are things that were done. */
export const isMessage = ({ kind }: Draft): boolean => MESSAGE_KINDS.some((each) => each === kind);

const MAX_MESSAGE_CHARS = 100_000;
const MAX_ACTION_CHARS = 2000;
const MAX_ERROR_LINES = 5;

/** A search of the archive would be the best match for the next one. */
const SEARCH = /\bhookline(?:\.mjs)?['"]? history\b/;
const FAILED_TEST = /^\W*(?:FAIL(?:ED)?\b|not ok\b|panic:)|^\s*[✖✗×●] /;

/** The entries come back redacted. `shownPath` gives an edited file's path in the project, or nothing to leave it out. */
export function entriesOf(step: Step, shownPath: (path: string) => string, moment = step.at): Entry[] {
  const drafts = step.inSubagent ? [] : messagesIn(step);
  if (step.kind === 'result') drafts.push(...actionsIn(step, shownPath));
  return drafts.filter(({ text }) => text.trim()).map((draft) => finish(draft, step, moment));
}

function finish(draft: Draft, { at, inSubagent }: Step, moment: string): Entry {
  const { kind, result, error } = draft;
  const text = isMessage(draft) ? abridge(redact(draft.text).trim(), MAX_MESSAGE_CHARS) : actionText(draft.text);
  // A file's path depends on where the project is, which can change between two readings.
  const identity = kind === 'file' ? text.split('/').at(-1) : text;
  const key = shortHash(moment + kind) + shortHash(`${identity} ${result}`);
  // The client sends a plan that was approved with "clear context" as a prompt, inside words of its own.
  const plan = kind === 'prompt' && planInPrompt(text);
  if (plan) return { key, at, kind: 'plan', text: plan, result: 'approved' };
  return { key, at, kind, text, result, error, agent: inSubagent || undefined };
}

/** A session names the same few files and commands again and again, and redacting is most of an entry's cost. */
const actionText = memoize(200, (raw) => abridge(redact(raw).trim(), MAX_ACTION_CHARS));

function messagesIn(step: Step): Draft[] {
  if (step.kind === 'prompt')
    return isClientCommand(step.text) && !step.text.includes(' ') ? [] : [{ kind: 'prompt', text: step.text }];
  if (step.kind === 'reply') return [{ kind: 'reply', text: step.text }];
  if (step.kind === 'notification') return [{ kind: 'report', text: step.report }];
  return step.kind === 'result' ? [...planOrReport(step), ...wordsInResult(step)] : [];
}

function planOrReport(result: Result): Draft[] {
  const { call, status, text, details } = result;
  const plan = proposedPlan(result);
  if (plan) return [{ kind: 'plan', text: plan, result: status === 'ok' ? 'approved' : 'not approved' }];
  const report = isAgentTool(call.name) && status === 'ok' && agentResultOf(details, text).report;
  return report ? [{ kind: 'report', text: report }] : [];
}

function wordsInResult(result: Result): Draft[] {
  return wordsOfUser(result).map(({ said, about }) => {
    // A rejected command may quote a file's contents.
    const occasion = result.status === 'rejected' ? `rejecting ${result.call.name}` : about;
    return { kind: 'prompt', text: `${said} (${occasion})` };
  });
}

function actionsIn(result: Result, shownPath: (path: string) => string): Draft[] {
  const { call, status } = result;
  if (isShellTool(call.name)) return status === 'ok' || status === 'failed' ? shellActions(result, shownPath) : [];
  const file = status === 'ok' && editedFile(call.name, call.input);
  return file ? [{ kind: 'file', text: shownPath(file) }] : [];
}

function shellActions(result: Result, shownPath: (path: string) => string): Draft[] {
  const script = shellCommand(result.call);
  if (SEARCH.test(script)) return [];
  const run = shellRunOf(result);
  const commit = run && commitOf(run, result);
  const outcome = outcomeOf(result, run);
  const error = outcome === 'failed' ? tellingLines(withoutShownFiles(result.text, run)) : undefined;
  return [
    { kind: 'command', text: withoutContents(script), result: outcome, error },
    ...filesWritten(result, run).map((path): Draft => ({ kind: 'file', text: shownPath(path) })),
    { kind: 'commit', text: commit ? `${commit.hash} ${commit.message}` : '' },
  ];
}

/** Only files that the command names one by one. One that failed may not have come as far as the write. */
function filesWritten({ call, status }: Result, run: ShellRun | undefined): string[] {
  if (!run || status !== 'ok') return [];
  return shellWrites(call.name, run.command, call.cwd || '.', run.parts).filter(isOneFile);
}

/** Behind a pipe, a check can fail and still exit 0. */
function outcomeOf(result: Result, run: ShellRun | undefined): string {
  if (result.status === 'failed') return 'failed';
  if (!run) return 'started';
  if (run.passed === undefined) return 'ran';
  return run.passed ? 'ok' : 'failed';
}

/** Any line of a file may read like an error. Where a command printed files, only a program's own complaints are kept. */
function withoutShownFiles(output: string, run: ShellRun | undefined): string {
  if (!run || [...run.failing, ...run.unknown].some(({ kind }) => kind)) return output;
  const sources = run.parts.filter((part) => !run.parts.some(({ next }) => next === part));
  if (!sources.some(showsFiles)) return output;
  const speakers = ['fatal', 'error', 'bash', 'zsh', '(eval)', ...run.parts.map(({ program }) => program)];
  const isComplaint = (line: string): boolean => speakers.includes(/^(?:\/\S*\/)?([^\s:]+):/.exec(line)?.[1] ?? ' ');
  return output.split('\n').filter(isComplaint).join('\n');
}

function showsFiles(command: SimpleCommand): boolean {
  const shows = /^(?:cat|head|tail|nl|e?grep|rg|sed|awk|jq|diff|show|blame)$/;
  const isSilent = command.outputs.length > 0 || command.isSubstituted;
  return !isSilent && shows.test(gitArguments(command)[0] ?? command.program);
}

function tellingLines(output: string): string | undefined {
  const redacted = redact(abridge(output, 50_000));
  const failedTests = redacted.split('\n').filter((line) => FAILED_TEST.test(line));
  const lines = [...failedTests.slice(0, MAX_ERROR_LINES - 2), ...errorLines(redacted)];
  const distinct = new Set(lines.map((line) => oneLine(line, 300)));
  return [...distinct].slice(0, MAX_ERROR_LINES).join('\n') || undefined;
}
