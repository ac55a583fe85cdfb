/** The client's tools by what they do. Their names differ between client versions and systems. */
import { asFields, asList, asText, type Fields, isFields } from './values.ts';

export const isShellTool = (name: string): boolean => name === 'Bash' || name === 'PowerShell';
export const isAgentTool = (name: string): boolean => name === 'Agent' || name === 'Task';

export const makesCommit = (command: string): boolean => /\bgit (?:-\S+ \S+ ){0,5}commit\b/.test(command);

/** The file that a call edits, or an empty string if it is not an edit. */
export function editedFile(name: string, input: Fields): string {
  return /^(Edit|MultiEdit|Write|NotebookEdit)$/.test(name) ? asText(input.file_path ?? input.notebook_path) : '';
}

/** The text of a message or a tool result, which is either a string or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === 'string') return content;
  return (isFields(content) ? [content] : asList(content))
    .flatMap((block) => asText(asFields(block).text) || [])
    .join('\n');
}
