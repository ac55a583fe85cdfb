#!/usr/bin/env -S npx tsx
/** Marks the knowledge tree stale when files come, go or move, or a manifest changes. An ordinary edit does not. */
import { defineHook, type EventOf, type HookContext } from '../lib/index.ts';
import { withoutHereDocuments } from '../lib/shell.ts';
import { editedFile, isShellTool } from '../lib/tools.ts';
import { MANIFEST } from '../lib/tree/manifests.ts';
import { markTreeStale } from '../lib/tree/store.ts';
import { asFields, asText } from '../lib/values.ts';

export default defineHook(import.meta, {
  needs: ['session-start-init-check'],

  PostToolUse: afterTool,
  // A command that fails at its last step has still done the others.
  PostToolUseFailure: afterTool,
});

/** Marking too often costs one rebuild at the next start, so these need not be exact. */
const PROGRAMS =
  'mkdir rmdir rm mv cp touch ln tee tar unzip rsync patch -delete New-Item Remove-Item Move-Item Copy-Item Rename-Item';
const TOOLS = 'git npm pnpm yarn bun uv poetry cargo go dotnet bundle composer rails';
const VERBS =
  'checkout switch restore merge pull rebase reset stash clean apply revert cherry-pick clone i install remove uninstall init new create get mod require generate pkg';

const isDescribing = (path: string): boolean => MANIFEST.test(path) || path.endsWith('.gitignore');

function reshapes(command: string): boolean {
  const unquoted = withoutHereDocuments(command)
    .slice(0, 10_000)
    .replace(/"[^"]*"|'[^']*'/g, '""');
  const words = unquoted.split(/[\s;&|()]+/);
  const has = (list: string): boolean => list.split(' ').some((word) => words.includes(word));
  if (has(PROGRAMS) || (has(TOOLS) && (has(VERBS) || (has('add') && !has('git'))))) return true;
  if (unquoted.includes('>') && /(?<![-=<>])>(?!>|&|=|\s*\/(?:dev|tmp)\/)/.test(unquoted)) return true;
  return has('-i >>') && words.some(isDescribing);
}

function afterTool(event: EventOf<'PostToolUse' | 'PostToolUseFailure'>, { project }: HookContext): void {
  const { tool_name, tool_input } = event;
  const file = editedFile(tool_name, tool_input);
  const isStale = file
    ? isDescribing(file) || asFields(event.tool_response).type === 'create'
    : isShellTool(tool_name) && reshapes(asText(tool_input.command));
  if (isStale) markTreeStale(project);
}
