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
const RESHAPING = [
  /(?:^|[;&|(\n]|\b(?:sudo|xargs|-exec|do|then))\s*(?:mkdir|rmdir|rm|mv|cp|touch|ln|tee|tar|unzip|rsync|patch|(?:New|Remove|Move|Copy|Rename)-Item)\b/,
  /\bgit (?:-\S+ \S+ )*(?:mv|rm|checkout|switch|restore|merge|pull|rebase|reset|stash|clean|apply|revert|cherry-pick|clone)\b/,
  /\b(?:npm|pnpm|yarn|bun|uv|poetry|cargo|go|dotnet|bundle|composer|rails) (?:i|install|add|remove|uninstall|init|new|create|get|mod|require|generate|pkg)\b/,
  /(?<![-=<>])>(?!>|&|=|\s*\/(?:dev|tmp)\/)| -delete\b/,
];

function afterTool(event: EventOf<'PostToolUse' | 'PostToolUseFailure'>, { project }: HookContext): void {
  const { tool_name, tool_input } = event;
  const file = editedFile(tool_name, tool_input);
  const command = isShellTool(tool_name)
    ? withoutHereDocuments(asText(tool_input.command))
        .slice(0, 10_000)
        .replace(/"[^"]*"|'[^']*'/g, '""')
    : '';
  const isDescribing = (path: string): boolean => MANIFEST.test(path) || path.endsWith('.gitignore');
  const isStale = file
    ? isDescribing(file) || asFields(event.tool_response).type === 'create'
    : command &&
      (RESHAPING.some((pattern) => pattern.test(command)) ||
        (/ -i\b|>>/.test(command) && command.split(/\s/).some(isDescribing)));
  if (isStale) markTreeStale(project);
}
