#!/usr/bin/env -S npx tsx
/** Marks the knowledge tree stale when files come, go or move, or a manifest changes. An ordinary edit does not. */
import {
  asFields,
  asText,
  defineHook,
  EDIT_TOOLS,
  type EventOf,
  editedFile,
  gitArguments,
  type HookContext,
  SHELL_TOOLS,
  type SimpleCommand,
  simpleCommands,
} from 'hookline';
import { createdFile } from 'hookline/client';
import { isManifest, isTaskFile, markTreeStale } from 'hookline/tree';

export default defineHook(import.meta, {
  tools: [...EDIT_TOOLS, ...SHELL_TOOLS],
  needs: ['session-start-init-check'],

  PostToolUse: afterTool,
  // A command that fails at its last step has still done the others.
  PostToolUseFailure: afterTool,
});

/** Marking too often costs one rebuild at the next start, so these need not be exact. */
const PROGRAMS =
  'mkdir rmdir rm mv cp touch ln tee tar unzip rsync patch New-Item Remove-Item Move-Item Copy-Item Rename-Item';
const GIT_VERBS =
  'checkout switch restore merge pull rebase reset stash clean apply revert cherry-pick clone init mv rm';
const MANAGERS = 'npm pnpm yarn bun uv poetry cargo go dotnet bundle composer rails';
const MANAGER_VERBS = 'i install add remove rm uninstall init new create get mod require generate pkg';

const isAmong = (list: string, word = ''): boolean => list.split(' ').includes(word);
const isDescribing = (path: string): boolean => isManifest(path) || isTaskFile(path) || path.endsWith('.gitignore');

/** Spares most command lines the parser. */
function mayReshape(script: string): boolean {
  const telling = `${PROGRAMS} ${GIT_VERBS} ${MANAGER_VERBS} -delete -i`.split(' ');
  const words = script.split(/[^\w-]+/);
  return />(?!&| *\/dev\/)/.test(script) || telling.some((word) => words.includes(word));
}

function reshapes(command: SimpleCommand): boolean {
  const { program, args, outputs, appends } = command;
  if (isAmong(PROGRAMS, program) || isAmong(GIT_VERBS, gitArguments(command)[0])) return true;
  if (isAmong(MANAGERS, program) && args.some((arg) => isAmong(MANAGER_VERBS, arg))) return true;
  if (program === 'find' && args.some((arg) => arg === '-delete' || isAmong(PROGRAMS, arg))) return true;
  const mayCreate = outputs.some((path) => !appends.includes(path) && !path.startsWith('/tmp/'));
  const editedInPlace = args.includes('-i') ? args : [];
  return mayCreate || [...appends, ...editedInPlace].some(isDescribing);
}

function afterTool(event: EventOf<'PostToolUse' | 'PostToolUseFailure'>, { project }: HookContext): void {
  const { tool_name, tool_input } = event;
  const file = editedFile(tool_name, tool_input);
  const command = asText(tool_input.command);
  const isStale = file
    ? isDescribing(file) || createdFile(asFields(event.tool_response))
    : mayReshape(command) && simpleCommands(command).some(reshapes);
  if (isStale) markTreeStale(project);
}
