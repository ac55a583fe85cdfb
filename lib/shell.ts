/** Reads a Bash command line without running it. */
import type { Command, Word } from 'unbash';
import { isFields } from './values.ts';

export interface SimpleCommand {
  /** The program and its arguments, unquoted. Variables and globs stay as they were written. */
  words: string[];
  /** Files that its output is redirected to. */
  outputs: string[];
}

/** Every command in `script` in source order, however it is nested. */
export async function simpleCommands(script: string): Promise<SimpleCommand[]> {
  const { parse } = await import('unbash');
  const commands: SimpleCommand[] = [];
  const visit = (node: unknown, current: SimpleCommand | undefined): void => {
    if (Array.isArray(node)) for (const child of node) visit(child, current);
    if (!isFields(node) || node.type === 'Word') return;
    if (node.type === 'Command') {
      const command = { words: wordsOf(node as unknown as Command).map(({ value }) => value), outputs: [] };
      commands.push(command);
      visit([node.prefix, node.suffix], command);
    } else if (node.type === 'Redirect') {
      const target = (node.target as Word | undefined)?.value ?? '';
      if (!String(node.operator).includes('>') || /^(\d*|-)$/.test(target)) return;
      if (current) current.outputs.push(target);
      else commands.push({ words: [], outputs: [target] });
    } else {
      visit(Object.values(node), undefined);
    }
  };
  visit(parse(script), undefined);
  return commands;
}

export function wordsOf({ name, suffix }: Command): Word[] {
  return [name, ...suffix].filter((part): part is Word => part?.type === 'Word');
}

/** Cuts out the bodies of here-documents, which are a file's contents and not commands. It needs no parser. */
export function withoutHereDocuments(script: string): string {
  if (!script.includes('<<')) return script;
  return script.replace(
    /((?<!<)<<-?\s*[\\'"]?([\w-]{1,50})[^\n]{0,1000})\n[\s\S]*?(?:^[ \t]*\2[ \t\r]*$|$(?![\s\S]))/gm,
    '$1 …',
  );
}
