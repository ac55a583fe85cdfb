/** Syntax trees from ast-grep. It is native code, loaded on first use. */
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as AstGrep from '@ast-grep/napi';
import { grammarPackage, LANGUAGES, type Language, languageOf } from './languages.ts';

export type SyntaxNode = AstGrep.SgNode;

export interface Parsed {
  language: Language;
  source: string;
  root: SyntaxNode;
}

let astGrep: typeof AstGrep | undefined;

export function hasGrammar(language: Language): boolean {
  const name = grammarPackage(language);
  const folders = language.grammar && createRequire(import.meta.url).resolve.paths(name);
  return !folders || folders.some((folder) => existsSync(join(folder, name)));
}

/** Nothing if the file is in no language that we have a grammar for. */
export function parseSource(path: string, source: string): Parsed | undefined {
  const language = languageOf(path, source);
  if (!language || !hasGrammar(language)) return undefined;
  astGrep ??= loadAstGrep();
  return { language, source, root: astGrep.parse(language.name, source).root() };
}

/** Grammars can be registered only once in a process, so all that are installed go in together. */
function loadAstGrep(): typeof AstGrep {
  const require = createRequire(import.meta.url);
  const loaded: typeof AstGrep = require('@ast-grep/napi');
  const installed = LANGUAGES.filter((language) => language.grammar && hasGrammar(language));
  loaded.registerDynamicLanguage(
    Object.fromEntries(installed.map((language) => [language.name, require(grammarPackage(language))])),
  );
  return loaded;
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
