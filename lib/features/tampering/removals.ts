/** Finds what a change took out of the product, since a feature's tests rightly go with it. */
import { posix } from 'node:path';
import { isTestPath } from '../../toolchains/index.ts';
import { frameworkOf } from './frameworks.ts';
import { tokensOf, wordsOf } from './tokens.ts';
import type { Change } from './types.ts';

export interface Removals {
  /** Definitions, flags and routes that no changed source file mentions any more. */
  names: Set<string>;
  /** Deleted source files, by `subjectOf`. */
  modules: Set<string>;
  hasShrunk: boolean;
}

const DEFINITION =
  /\b(?:function\*?|def|class|fn|func(?: \([^()\n]*\))?|struct|enum|interface|trait|type|module|export (?:const|let))\s+(?:self\.)?(\w{3,})|^(?:const |let |var )?(\w{3,}) ?=|^[ \t]{0,16}(?!return|new|else|throw|await)(?:[\w<>[\],*&:]+ ){0,5}\*?(\w{3,})\([^()\n;]*\)(?:[:\w ][^\n;(){]{0,80})?\s*\{/gm;
const FLAG_OR_ROUTE = /^"(?:--|\/)\w[\w/-]+$/;

/** What a source file and its test file are both named after. */
export function subjectOf(path: string): string {
  const [stem = ''] = posix.basename(path).split('.');
  return wordsOf(stem)
    .filter((word) => word !== 'test' && word !== 'spec')
    .join(' ');
}

export function removalsIn(changes: Change[]): Removals {
  const product = changes.filter(({ path }) => frameworkOf(path) && !isTestPath(path));
  const before = product.map(({ path, before }) => withoutInlineTests(path, before)).join('\n');
  const after = product.map(({ path, after }) => withoutInlineTests(path, after)).join('\n');
  const remaining = tokensOf(after);
  const defined = Array.from(before.matchAll(DEFINITION), (match) => match.slice(1).find(Boolean) ?? '');
  const offered = [...tokensOf(before)].filter((token) => FLAG_OR_ROUTE.test(token));
  const remainingWords = new Set(after.match(/\w+/g));
  const isGone = (name: string): boolean => !remaining.has(name) && !remainingWords.has(name);

  const kept = new Set(product.filter(({ after }) => after !== undefined).map(({ path }) => subjectOf(path)));
  const modules = product.map(({ path }) => subjectOf(path)).filter((subject) => !kept.has(subject));
  return {
    names: new Set([...defined, ...offered].filter(isGone)),
    modules: new Set(modules),
    hasShrunk: after.length < before.length,
  };
}

/** Rust's inline tests come last in a file by convention. Their own names and helpers are no feature. */
function withoutInlineTests(path: string, text = ''): string {
  const start = path.endsWith('.rs') ? text.search(/#\[cfg\(test\)\]\s*mod \w+\s*\{|#\[test\]/) : -1;
  return start < 0 ? text : text.slice(0, start);
}
