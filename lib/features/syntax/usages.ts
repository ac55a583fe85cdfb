/** The imports and calls in a syntax tree. */
import { clip, printable } from '../../text.ts';
import { fieldOf, nodesOfKinds, type Parsed, type SyntaxNode } from './parse.ts';

export interface Usage {
  start: number;
  end: number;
  text: string;
}

export function usageOf(node: SyntaxNode): Usage {
  const { start, end } = node.range();
  return {
    start: start.line + 1,
    end: end.column === 0 ? end.line : end.line + 1,
    text: clip(
      printable(node.text())
        .trim()
        .replace(/\s*\n\s*/g, ' '),
      2000,
    ),
  };
}

/** Import statements, and the calls that do their job in JavaScript and Ruby. */
export function importsOf(parsed: Parsed): Usage[] {
  const loads = /\brequire|\bimport\(/.test(parsed.source) && /Script|Tsx|ruby/.test(parsed.language.name);
  const calls = loads ? ['require', 'require_relative', 'import'].flatMap((name) => callNodes(parsed, name)) : [];
  const statements = calls.map((call) =>
    call.parent()?.kind() === 'variable_declarator' ? (call.parent() ?? call) : call,
  );
  return [...nodesOfKinds(parsed, parsed.language.imports), ...statements]
    .map(usageOf)
    .sort((a, b) => a.start - b.start);
}

/** The lines on which `name` is called or constructed. */
export function callLines(parsed: Parsed, name: string): number[] {
  const lines = callNodes(parsed, name).map((call) => (calleeOf(call) ?? call).range().end.line + 1);
  return [...new Set(lines)].sort((a, b) => a - b);
}

function callNodes(parsed: Parsed, name: string): SyntaxNode[] {
  if (!parsed.source.includes(name)) return [];
  const any = parsed.language.calls.split(' ').map((kind) => ({ kind }));
  const mentioning = parsed.root.findAll({ rule: { any, regex: name.replace(/[^\p{L}\p{N}_]/gu, '.') } });
  return mentioning.filter(
    (call) =>
      calleeOf(call)
        ?.text()
        .replace(/(::)?<.*>$/s, '')
        .split(/\.|::|->|\\/)
        .at(-1)
        ?.trim() === name,
  );
}

const calleeOf = (call: SyntaxNode): SyntaxNode | undefined =>
  fieldOf(call, 'function', 'constructor', 'method', 'name', 'macro', 'type') ?? call.namedChildren()[0];
