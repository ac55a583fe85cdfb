/** The public API: all of the core that a hook script can use. The shipped scripts use no other way in. */

export {
  AGENT_TOOLS,
  contentText,
  EDIT_TOOLS,
  editedFile,
  isAgentTool,
  isShellTool,
  SHELL_TOOLS,
  type ToolInputs,
} from './clients/claude-code/tools.ts';
// The client
export { clientKeepsTranscript, clientPid } from './clients/environment.ts';
// Files
export { findCheckout, isInside, projectPath } from './files/folders.cjs';
export { readJsonc } from './files/jsonc.ts';
export { appendJsonl, readRecords } from './files/records.ts';
export { listFolder, readState, saveCache } from './files/state.ts';
export { editText, readText } from './files/text-file.ts';
export { leadsOut, withinRepository } from './files/tracked.ts';
// Git
export { commitsSince, type GitOptions, git, gitHead, type Head, projectFiles, uncommittedFiles } from './git.ts';
// Processes
export { clientProcess, isSameProcess, now, whereIs } from './processes.ts';
// The session and its project
export { commandLine, findLane, type Lane, type Project, userConfigDir } from './project.ts';
// Text
export { isMasked, knownSecretIn, redact } from './redact.ts';
// A script, its events and its answers
export {
  type Answer,
  allow,
  approve,
  ask,
  block,
  context,
  deny,
  halt,
  keepGoing,
  notice,
  replaceInput,
  replaceOutput,
} from './runtime/answers.ts';
export type { EventName, EventOf } from './runtime/events.ts';
export { defineHook, type Hook, type HookContext } from './runtime/hook.ts';
export { commandForModel } from './runtime/path.ts';
export { isPlugin, isUserWide } from './runtime/user-wide.ts';
export { headOf, type Memo, type Once, once, type Session } from './session.ts';
// Tool calls
export {
  commitIn,
  gitArguments,
  onlyReads,
  type SimpleCommand,
  type Span,
  simpleCommands,
  withoutContents,
} from './shell.ts';
export { abridge, ago, DAY_MS, oneLine, plural, printable, shortHash, shortId, someOf, tail } from './text.ts';
// Time limits
export { runBounded, TimeoutError, withinSync } from './time-limit.ts';
export { asFields, asList, asText, errorMessage, type Fields } from './values.ts';
