/** Parses the source files of an install, and reads the names in them. */
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as AstGrep from '@ast-grep/napi';
import { installDir } from '../../../lib/project.ts';

export type Node = AstGrep.SgNode;

export const isSource = (path: string): boolean => /\.[cm]?[jt]s$/.test(path);

/** An update reads a text at several steps, and most texts are the same in both releases. */
const trees = new Map<string, Node>();

/** The parser is native, and only an install with files of the user's needs it. */
let grep: typeof AstGrep | undefined;

export function parse(text: string): Node {
  grep ??= createRequire(join(installDir, 'package.json'))('@ast-grep/napi') as typeof AstGrep;
  const tree = trees.get(text) ?? grep.parse(grep.Lang.TypeScript, text).root();
  trees.set(text, tree);
  return tree;
}

export const nodesOf = (node: Node, ...kinds: string[]): Node[] =>
  node.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });

export const childOf = (node: Node | null | undefined, kind: string): Node | undefined =>
  node?.children().find((child) => child.kind() === kind);

/** Every use and declaration of a variable or a type. Properties, strings and comments are left out. */
export const namesIn = (node: Node): Node[] =>
  nodesOf(node, 'identifier', 'type_identifier', 'shorthand_property_identifier');

export interface Signature {
  parameters: { type: string; isOptional: boolean }[];
  result: string;
}

export interface Declaration {
  name: string;
  isExported: boolean;
  /** Only a function has one. */
  signature?: Signature;
  /** The text of a type or an interface. */
  shape?: string;
}

/** What a file declares at its top level, apart from its imports. */
export function declarationsIn(root: Node): Declaration[] {
  return root.children().flatMap((statement) => {
    const isExported = statement.kind() === 'export_statement' && !childOf(statement, 'default');
    const node = statement.field('declaration') ?? statement;
    const variables = node.children().filter((child) => child.kind() === 'variable_declarator');
    return (variables.length ? variables : [node]).flatMap((each) => {
      const name = each.field('name');
      if (!name) return [];
      const isType = /^(interface|type_alias)_/.test(String(each.kind()));
      const shape = isType ? compact(each) : undefined;
      return { name: name.text(), isExported, signature: signatureOf(each.field('value') ?? each), shape };
    });
  });
}

function signatureOf(node: Node): Signature | undefined {
  const list = node.field('parameters')?.children();
  const parameters = list
    ?.filter((child) => String(child.kind()).endsWith('_parameter'))
    .map((each) => ({
      type: compact(each.field('type')),
      isOptional: each.kind() === 'optional_parameter' || each.field('value') !== null || each.text().startsWith('...'),
    }));
  return parameters && { parameters, result: compact(node.field('return_type')) };
}

const compact = (node: Node | null): string => node?.text().replace(/\/\*[\s\S]*?\*\/|[\s;,]/g, '') ?? '';

/** Whether every call that fitted `before` fits `after`, with the same kind of result. */
export function isCompatible(before: Signature | undefined, after: Signature | undefined): boolean {
  if (!before) return true;
  if (after?.result !== before.result || after.parameters.length < before.parameters.length) return false;
  return after.parameters.every(({ type, isOptional }, index) => {
    const earlier = before.parameters[index];
    return earlier ? earlier.type === type && (isOptional || !earlier.isOptional) : isOptional;
  });
}
