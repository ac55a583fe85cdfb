/** Which commands of a command line its exit code belongs to. */
import type { Statement } from 'unbash';
import { bashParser } from '../../files/parsers.cjs';
import { type SimpleCommand, wordsOf } from '../../shell.ts';

type Node = Statement['command'];

/**
 * Those of `parts`, the commands of `line`, that all passed if the line exited 0. If it did not, one of them failed.
 * They are the commands that `&&` joins at the line's end. Of a pipeline, only the last one counts.
 */
export function exitCodeOwners(line: string, parts: SimpleCommand[]): SimpleCommand[] {
  // Most lines are one command, and need no second parse.
  if (parts.length === 1 && !/[&!]/.test(line.replace('2>&1', ''))) return parts;
  const hasPipefail = parts.some(({ program, args }) => program === 'set' && args.includes('pipefail'));
  try {
    const owners = inLast(bashParser().parse(line).commands, hasPipefail);
    return owners.flatMap((owner) => parts.findLast(({ words }) => textOf(words) === owner) ?? []);
  } catch {
    // Nested too deeply.
    return [];
  }
}

function inLast(statements: readonly Statement[], hasPipefail: boolean): string[] {
  const last = statements.at(-1);
  return !last || last.background ? [] : inNode(last.command, hasPipefail);
}

function inNode(node: Node, hasPipefail: boolean): string[] {
  const inAll = (nodes: Node[]): string[] => nodes.flatMap((each) => inNode(each, hasPipefail));
  if (node.type === 'Command') return [textOf(wordsOf(node).map(({ value }) => value))];
  if (node.type === 'Redirected') return inAll([node.command]);
  if (node.type === 'Subshell' || node.type === 'BraceGroup') return inLast(node.body.commands, hasPipefail);
  if (node.type === 'AndOr') {
    const fallback = node.operators.lastIndexOf('||');
    return inAll(node.commands.slice(fallback < 0 ? 0 : fallback + 2));
  }
  if (node.type !== 'Pipeline' || node.prefixes.some(({ type }) => type === 'Negation')) return [];
  return inAll(node.commands.slice(hasPipefail ? 0 : -1));
}

const textOf = (words: string[]): string => words.join('\0');
