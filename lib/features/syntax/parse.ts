/** Syntax trees from ast-grep. It is native code, loaded on first use. */
import type * as AstGrep from '@ast-grep/napi';
import { installDir } from '../../project.ts';
import { requireFor } from '../../runtime/packages.cjs';
import { type Language, languageOf } from '../languages/index.ts';
import { workingGrammars } from './grammars.ts';

export type SyntaxNode = AstGrep.SgNode;

export interface Parsed {
  language: Language;
  source: string;
  root: SyntaxNode;
}

const loadAstGrep = (): typeof AstGrep => requireFor(installDir)('@ast-grep/napi');

let registered: string[] | undefined;

export function hasGrammar(language: Language): boolean {
  if (!language.grammar) return true;
  // Grammars can be registered only once in a process, so all that work go in together.
  if (!registered) {
    const grammars = workingGrammars();
    loadAstGrep().registerDynamicLanguage(grammars);
    registered = Object.keys(grammars);
  }
  return registered.includes(language.name);
}

/** Nothing if the file is in no language that we have a grammar for. */
export function parseSource(path: string, source: string): Parsed | undefined {
  const language = languageOf(path, source);
  if (!language || !hasGrammar(language)) return undefined;
  return { language, source, root: loadAstGrep().parse(language.name, source).root() };
}

/** Every node of these kinds, in source order, found in one native pass. */
export function nodesOfKinds({ root }: Parsed, kinds: string): SyntaxNode[] {
  const any = kinds.split(' ').flatMap((kind) => (kind ? { kind } : []));
  return any.length ? root.findAll({ rule: { any } }) : [];
}

/** The first of the named fields that the node has. */
export function fieldOf(node: SyntaxNode, ...names: string[]): SyntaxNode | undefined {
  for (const name of names) {
    const child = node.field(name);
    if (child) return child;
  }
  return undefined;
}
