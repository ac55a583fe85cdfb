/** The client's tools by what they do. Their names differ between client versions and systems. */
import { asFields, asList, asText, type Fields, isFields } from './values.ts';

export const SHELL_TOOLS = ['Bash', 'PowerShell'] as const;
export const EDIT_TOOLS = ['Edit', 'MultiEdit', 'Write', 'NotebookEdit'] as const;
export const AGENT_TOOLS = ['Agent', 'Task'] as const;

export const isShellTool = (name: string): boolean => SHELL_TOOLS.some((tool) => tool === name);
export const isAgentTool = (name: string): boolean => AGENT_TOOLS.some((tool) => tool === name);

/** The file that a call edits, or an empty string if it is not an edit. */
export function editedFile(name: string, input: Fields): string {
  return EDIT_TOOLS.some((tool) => tool === name) ? asText(input.file_path ?? input.notebook_path) : '';
}

/** The text of a message or a tool result, which is either a string or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === 'string') return content;
  return (isFields(content) ? [content] : asList(content))
    .flatMap((block) => asText(asFields(block).text) || [])
    .join('\n');
}
