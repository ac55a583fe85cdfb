/** The public API: all of the core that a hook script can use. The shipped scripts use no other way in. */

// Files
export { appendJsonl } from './files/append.ts';
// Git
export { findCheckout } from './files/folders.cjs';
export { readJsonc } from './files/jsonc.ts';
export { projectFiles } from './files/listing.ts';
export { isInside, projectPath } from './files/paths.ts';
export { readRecords } from './files/records.ts';
export { listFolder, readState, saveCache } from './files/state.ts';
export { editText, readText } from './files/text-file.ts';
export { leadsOut, withinRepository } from './files/tracked.ts';
export { commitsSince, type GitOptions, git, gitHead, type Head, uncommittedFiles } from './git.ts';
// The session and its project
export { findLane, type Lane } from './lane.ts';
export { type Once, once } from './once.ts';
// Processes and time
export { clientPid, clientProcess, now } from './processes.ts';
export { commandLine, type Project, userConfigDir } from './project.ts';
// Text
export { isMasked, redact } from './redact.ts';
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
export { TimeoutError, withinSync } from './runtime/time-limit.ts';
export type { ToolInputs } from './runtime/tool-inputs.ts';
export { isUserWide } from './runtime/user-wide.ts';
export { headOf, type Memo, type Session } from './session.ts';
// Tool calls
export { commitIn, gitArguments, onlyReads, type SimpleCommand, type Span, simpleCommands } from './shell.ts';
export { runBounded } from './subprocess.ts';
export { abridge, ago, DAY_MS, oneLine, plural, printable, shortHash, someOf, tail } from './text.ts';
export { AGENT_TOOLS, contentText, EDIT_TOOLS, editedFile, isAgentTool, isShellTool, SHELL_TOOLS } from './tools.ts';
export { asFields, asList, asText, errorMessage, type Fields } from './values.ts';
