#!/usr/bin/env -S npx tsx
/** Marks the project map stale when files may have come, gone or moved. An edit to source code does not. */
import {
  asFields,
  asText,
  defineHook,
  EDIT_TOOLS,
  type EventOf,
  editedFile,
  type HookContext,
  SHELL_TOOLS,
} from 'hookline';
import { createdFile } from 'hookline/client';
import { languageOf } from 'hookline/languages';
import { markTreeStale } from 'hookline/tree';

export default defineHook(import.meta, {
  tools: [...EDIT_TOOLS, ...SHELL_TOOLS],
  needs: ['session-start-init-check'],

  PostToolUse: afterTool,
  // A command that fails at its last step has still done the others.
  PostToolUseFailure: afterTool,
});

/** Marking too often costs one rebuild at the next start, so any of these words will do. */
const RESHAPING_WORDS = `mkdir rmdir rm mv cp touch ln tee tar unzip rsync patch -delete
  New-Item Remove-Item Move-Item Copy-Item Rename-Item
  checkout switch restore merge pull rebase reset stash clean apply revert cherry-pick clone
  init install add remove uninstall new create generate`
  .replaceAll('\n ', '')
  .split(' ');

const mayReshape = (command: string): boolean =>
  (command.includes('>') && />(?!&| *\/dev\/)/.test(command)) ||
  RESHAPING_WORDS.some((word) => command.includes(word) && command.split(/[^\w-]+/).includes(word));

function afterTool(event: EventOf<'PostToolUse' | 'PostToolUseFailure'>, { project }: HookContext): void {
  const file = editedFile(event.tool_name, event.tool_input);
  // Any file that is not source code may be a manifest, a task file or a README.
  const isStale = file
    ? !languageOf(file) || createdFile(asFields(event.tool_response))
    : mayReshape(asText(event.tool_input.command));
  if (isStale) markTreeStale(project);
}
