/** What the client tells a hook or a command through its environment. */
import { existsSync, readFileSync } from 'node:fs';

/** The Claude Code process behind this event. Clients that do not name it are the parent of an exec-form hook. */
export const clientPid = (): number => Number(process.env.CLAUDE_PID) || process.ppid;

/** Codex names no project. A value in its shell is left over from whatever started it. */
export const clientProjectDir = (): string | undefined =>
  process.env.CODEX_SESSION_ID ? undefined : process.env.CLAUDE_PROJECT_DIR;

/** At a start, a file of shell commands that the Bash tool runs before each of the model's. */
export const bashSetupFile = (): string | undefined => process.env.CLAUDE_ENV_FILE;

/** This variable holds a new token in each session. */
export const SESSION_TOKEN_VARIABLE = 'CLAUDE_CODE_MESSAGING_TOKEN';

export type ClientName = 'Claude Code' | 'Codex';

/** The adapter of another client sets this variable, beside those of Claude Code. */
export const clientName = (): ClientName => (process.env.HOOKLINE_CLIENT === 'Codex' ? 'Codex' : 'Claude Code');

/** The session whose shell started this command. Codex comes first, as it may have been started by Claude Code. */
export const callingSessionId = (): string | undefined =>
  process.env.CODEX_SESSION_ID || process.env.CLAUDE_CODE_SESSION_ID;

export const isInteractive = (): boolean => !(process.env.CLAUDE_CODE_ENTRYPOINT ?? 'sdk').startsWith('sdk');

/** Whether context at Stop keeps the model going. Clients before 2.1.358 ignore it, or do not name themselves. */
export function goesOnAfterContext(): boolean {
  const sortable = (version: string): string => version.replace(/\d+/g, (part) => part.padStart(6, '0'));
  return sortable(/^claude-code_(\d+-\d+-\d+)/.exec(process.env.AI_AGENT ?? '')?.[1] ?? '') >= sortable('2-1-358');
}

/** False under `--no-session-persistence` and `CLAUDE_CODE_SKIP_PROMPT_HISTORY`. An event names a transcript anyway. */
export function clientKeepsTranscript(): boolean {
  const { CLAUDE_CODE_STARTER_SAVES_NOTHING: savesNothing, CLAUDE_CODE_SKIP_PROMPT_HISTORY: skipsHistory } =
    process.env;
  const isOn = (value = ''): boolean => ['1', 'true', 'yes', 'on'].includes(value.trim().toLowerCase());
  if (isOn(savesNothing) || isOn(skipsHistory)) return false;
  try {
    // An older client sets no variable for the flag.
    return !readFileSync(`/proc/${clientPid()}/cmdline`, 'utf8').includes('\0--no-session-persistence\0');
  } catch {
    return true;
  }
}

/** The Bash tool uses the user's shell if that is bash or zsh, and otherwise looks for one of them. */
export function bashToolShell(): string | undefined {
  const { CLAUDE_CODE_SHELL, CLAUDE_CODE_GIT_BASH_PATH, SHELL, ProgramFiles } = process.env;
  const candidates =
    process.platform === 'win32'
      ? [CLAUDE_CODE_GIT_BASH_PATH, `${ProgramFiles}\\Git\\bin\\bash.exe`]
      : [CLAUDE_CODE_SHELL, SHELL, '/bin/zsh', '/usr/bin/zsh', '/bin/bash', '/usr/bin/bash', '/usr/local/bin/bash'];
  return candidates.find((path) => path && /(bash|zsh)[^\\/]*$/.test(path) && existsSync(path));
}
