/** Which project files a tool call would change. It knows the edit tools and plain shell writes, and no more. */
import { basename, resolve } from 'node:path';
import { editedFile } from '../../clients/index.ts';
import { gitSync } from '../../git.ts';
import { isInside, projectPath } from '../../project.ts';
import { asText } from '../../values.ts';
import { shellWrites } from '../transcript/index.ts';
import type { ToolCall } from './delegation.ts';

/** The endings of files that are not code. */
export const NOTES = ['.md', '.txt', '.rst', '.adoc', '.log'];

/** The first file of code in the project that the call writes, as a path from the root. What git ignores is no code. */
export function codeWrittenBy(call: ToolCall, root: string, notes: string[], except?: string): string | undefined {
  // These two end in .txt and are build files.
  const isNote = (path: string): boolean =>
    notes.some((ending) => path.toLowerCase().endsWith(ending)) &&
    !/^(CMakeLists|requirements.*)\.txt$/.test(basename(path));
  const isIgnored = (path: string): boolean => gitSync(root, ['check-ignore', '-q', '--', path]) !== undefined;
  const paths = writtenBy(call, call.cwd || root).filter((path) => isInside(root, path) && !isNote(path));
  return paths.map((path) => projectPath(root, path)).find((path) => path !== except && !isIgnored(path));
}

function writtenBy({ tool_name, tool_input }: ToolCall, cwd: string): string[] {
  const file = editedFile(tool_name, tool_input);
  return file ? [resolve(cwd, file)] : shellWrites(tool_name, asText(tool_input.command), cwd);
}
