/** The definitions in a syntax tree. */
import { docOf, firstLineOf, headerOf } from './excerpts.ts';
import { fieldOf, nodesOfKinds, type Parsed, type SyntaxNode } from './parse.ts';

export interface CodeSymbol {
  name: string;
  kind: 'function' | 'type' | 'value';
  signature: string;
  /** The first line of its documentation. */
  doc: string;
  /** Lines count from 1, and both ends are included. */
  start: number;
  end: number;
  /** How many symbols it lies in, and the name of the innermost. */
  depth: number;
  parent?: string;
  /** Whether it lies inside a function. */
  local: boolean;
}

interface Scope {
  end: number;
  isFunction: boolean;
  symbol?: CodeSymbol;
}

const has = (kinds: string | undefined, kind: unknown): boolean => ` ${kinds} `.includes(` ${kind} `);

/** In source order. */
export function symbolsOf(parsed: Parsed): CodeSymbol[] {
  const { functions, types, values, bindings = '', closures = '' } = parsed.language;
  const lines = parsed.source.split('\n');
  const symbols: CodeSymbol[] = [];
  const scopes: Scope[] = [];
  const named = new Set<number>();

  for (const node of nodesOfKinds(parsed, [functions, types, values, bindings, closures].join(' '))) {
    const range = node.range();
    while ((scopes.at(-1)?.end ?? Infinity) <= range.start.index) scopes.pop();
    const local = scopes.some(({ isFunction }) => isFunction);
    const found = named.has(node.id()) ? undefined : classify(node, parsed, local);
    if (found?.held) named.add(found.held.id());

    const around = scopes.flatMap(({ symbol }) => symbol ?? []);
    const symbol = found && {
      ...describe(node, found, parsed, lines),
      depth: around.length,
      parent: around.at(-1)?.name,
      local,
    };
    if (symbol) symbols.push(symbol);
    const isFunction = symbol?.kind === 'function' || isFunctionExpression(node, closures);
    if (symbol || isFunction) scopes.push({ end: range.end.index, isFunction, symbol });
  }
  return symbols;
}

const isFunctionExpression = (node: SyntaxNode, closures: string): boolean =>
  has(closures, node.kind()) && node.kind() !== 'class';

interface Found {
  name: string;
  kind: CodeSymbol['kind'];
  /** The function or class that a variable, property or test call holds. */
  held?: SyntaxNode;
}

function classify(node: SyntaxNode, { language }: Parsed, local: boolean): Found | undefined {
  if (!node.isNamed()) return undefined;
  const kind = node.kind();
  if (has(language.functions, kind)) return { name: nameOf(node), kind: 'function' };
  if (has(language.types, kind)) return classifyType(node);
  if (has(language.closures, kind)) return classifyClosure(node);

  const held = language.bindings && closureIn(fieldOf(node, 'value', 'right'), language.closures, !local);
  if (held) return { name: nameOf(node), kind: held.kind() === 'class' ? 'type' : 'function', held };
  return local ? undefined : classifyValue(node, language);
}

/** `struct x` with no body only mentions the type, and one with no name is listed under its typedef. */
function classifyType(node: SyntaxNode): Found | undefined {
  const isSpecifier = /_specifier$/.test(`${node.kind()}`);
  if (isSpecifier && !(node.field('body') && node.field('name'))) return undefined;
  return { name: nameOf(node), kind: 'type' };
}

function classifyValue(node: SyntaxNode, language: Parsed['language']): Found | undefined {
  if (!has(language.values, node.kind())) {
    const isExport = /^(module\.)?exports\b/.test(node.field('left')?.text() ?? '');
    return isExport ? { name: nameOf(node), kind: 'value' } : undefined;
  }
  const isImport = language.bindings && /^(await )?(require|import)\(/.test(node.field('value')?.text() ?? '');
  if (isImport) return undefined;
  return { name: nameOf(node), kind: isPrototype(node) ? 'function' : 'value' };
}

/** A closure that nothing names still counts if it names itself, is the default export, or is the body of a test. */
function classifyClosure(node: SyntaxNode): Found | undefined {
  const parent = node.parent();
  const name = node.field('name')?.text() ?? (parent?.kind() === 'export_statement' ? 'default' : undefined);
  if (name) return { name, kind: node.kind() === 'class' ? 'type' : 'function' };
  const call = parent?.kind() === 'arguments' ? parent.parent() : parent;
  const callee = call && fieldOf(call, 'function', 'method')?.text();
  const isTest = callee && /^(describe|context|suite|it|test)(\.\w+)?$/.test(callee);
  return isTest
    ? { name: firstLineOf(call.field('arguments')?.namedChildren()[0]?.text() ?? callee, 80), kind: 'function' }
    : undefined;
}

/** Looks through parentheses and casts, and at the top level through one call, as in `make('name', () => …)`. */
function closureIn(
  value: SyntaxNode | undefined,
  closures: string | undefined,
  throughCall: boolean,
): SyntaxNode | undefined {
  if (!value) return undefined;
  const kind = `${value.kind()}`;
  if (has(closures, kind)) return value;
  if (/^(parenthesized|as|satisfies)_expression$/.test(kind))
    return closureIn(value.namedChildren()[0], closures, throughCall);
  const args = throughCall && kind === 'call_expression' ? value.field('arguments')?.namedChildren() : [];
  return args?.map((argument) => closureIn(argument, closures, false)).find(Boolean);
}

/** C wraps a name in declarators, for pointers, arrays and parameters. */
function innerDeclarator(node: SyntaxNode): SyntaxNode | undefined {
  return (
    node.field('declarator') ??
    (/^(reference|parenthesized)_declarator$/.test(`${node.kind()}`) ? node.namedChildren().at(-1) : undefined)
  );
}

function isPrototype(node: SyntaxNode): boolean {
  const inner = innerDeclarator(node);
  if (inner?.kind() === 'function_declarator') return inner.field('declarator')?.kind() !== 'parenthesized_declarator';
  return Boolean(inner && isPrototype(inner));
}

function nameOf(node: SyntaxNode): string {
  const kind = `${node.kind()}`;
  if (kind.endsWith('operator_declaration')) return 'operator';
  if (kind === 'operator_cast') return firstLineOf(node.text().split('(')[0] ?? '');
  if (node.isLeaf() || /^(operator|destructor|variable)_name$|^operator$|_pattern$|^string$|^setter$/.test(kind))
    return firstLineOf(node.text(), 80).replace(/^['"]|['"]$/g, '');
  const inner =
    node.field('name') ??
    innerDeclarator(node) ??
    fieldOf(node, 'left', 'key', 'property', 'attribute', 'operator') ??
    node.namedChildren().find((child) => /^variable_declarat|_element$/.test(`${child.kind()}`)) ??
    fieldOf(node, 'type', 'value') ??
    node.namedChildren().find((child) => child.kind() === 'name');
  return inner ? nameOf(inner) : '';
}

function describe(
  node: SyntaxNode,
  { name, kind, held }: Found,
  { language, source }: Parsed,
  lines: string[],
): Omit<CodeSymbol, 'depth' | 'parent' | 'local'> {
  const outer = withWrappers(node, language.wrappers);
  const { start, end } = outer.range();
  const body = kind === 'value' ? undefined : fieldOf(held ?? node, 'body', 'accessors');
  const isTest = has(language.closures, node.kind()) && !node.field('name') && outer === node;
  const from = isTest ? start.index - start.column : start.index;
  const span: [number, number] = [from, body?.range().start.index ?? end.index];
  // A value or a type that has no body may be of any length.
  const isWhole = body || (kind === 'function' && !/macro|preproc/.test(`${node.kind()}`));
  return {
    name,
    kind,
    signature: headerOf(isTest ? (node.parent()?.parent() ?? node) : outer, source, span, isWhole ? undefined : name),
    doc: docOf(lines, start.line, language.name === 'python' ? body : undefined),
    start: start.line + 1,
    // A preprocessor line takes its newline with it.
    end: end.column === 0 && end.line > start.line ? end.line : end.line + 1,
  };
}

/** The outermost wrapper, such as an `export` or a decorator, that holds no other definition like this one. */
function withWrappers(node: SyntaxNode, wrappers: string | undefined): SyntaxNode {
  let outer = node;
  for (let parent = node.parent(); parent && has(wrappers, parent.kind()); parent = parent.parent()) {
    if (parent.namedChildren().filter((child) => child.kind() === outer.kind()).length > 1) break;
    outer = parent;
  }
  return outer;
}
