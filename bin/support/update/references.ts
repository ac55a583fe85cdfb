/** Reads and writes the places where a file names another: imports, re-exports, `import()` and `require()`. */
import { childOf, type Node, nodesOf } from './syntax.ts';

/** In place of a name: the whole module, and a module that is imported only for its effects. */
export const WHOLE = '*';
export const NOTHING = '';

export interface Binding {
  specifier: string;
  /** As the module exports it. */
  name: string;
  /** As this file calls it, or exports it. */
  local: string;
  isType: boolean;
  /** Such as `with { type: 'json' }`. */
  attributes?: string;
}

export interface Span {
  start: number;
  end: number;
}

export interface Reference extends Span {
  kind: 'import' | 'export' | 'call';
  specifier: string;
  /** Where the specifier stands, inside its quotes. */
  quoted: Span;
  bindings: Binding[];
  /** Of a whole module, the exports that are used. Nothing if that cannot be told. */
  members?: string[];
}

export interface Edit extends Span {
  text: string;
}

export function referencesIn(root: Node): Reference[] {
  const statements = root.children().flatMap((node) => statementAt(node, root) ?? []);
  const calls = root.findAll({ rule: { kind: 'call_expression', regex: '^(import|require)' } });
  return [...statements, ...calls.flatMap((node) => callAt(node, root) ?? [])];
}

export function reExportsIn(root: Node): Reference[] {
  const exports = root.children().filter((node) => node.kind() === 'export_statement');
  return exports.flatMap((node) => statementAt(node, root) ?? []);
}

const spanOf = (node: Node): Span => ({ start: node.range().start.index, end: node.range().end.index });

function placeOf(node: Node, literal: Node): Omit<Reference, 'kind' | 'bindings'> {
  const { start, end } = spanOf(literal);
  return { ...spanOf(node), specifier: literal.text().slice(1, -1), quoted: { start: start + 1, end: end - 1 } };
}

function statementAt(node: Node, root: Node): Reference | undefined {
  const kind = /^(import|export)_statement$/.exec(String(node.kind()))?.[1] as 'import' | 'export' | undefined;
  const literal = kind && node.field('source');
  if (!kind || !literal) return undefined;

  const place = placeOf(node, literal);
  const isType = Boolean(childOf(node, 'type'));
  const attributes = childOf(node, 'import_attribute')?.text();
  const bind = (name: string, local: string, specifier?: Node): Binding => ({
    specifier: place.specifier,
    name,
    local,
    isType: isType || Boolean(childOf(specifier, 'type')),
    attributes,
  });
  const bindings = nodesOf(node, 'import_specifier', 'export_specifier').map((each) => {
    const name = each.field('name')?.text() ?? '';
    return bind(name, each.field('alias')?.text() ?? name, each);
  });
  const clause = childOf(node, 'import_clause');
  const byDefault = childOf(clause, 'identifier')?.text();
  const namespace = childOf(childOf(clause, 'namespace_import'), 'identifier')?.text();
  if (byDefault) bindings.unshift(bind('default', byDefault));
  if (namespace) bindings.push(bind(WHOLE, namespace));
  if (bindings.length === 0) bindings.push(bind(kind === 'export' ? WHOLE : NOTHING, ''));
  return { ...place, kind, bindings, members: namespace && !byDefault ? membersOf(namespace, root) : undefined };
}

function callAt(node: Node, root: Node): Reference | undefined {
  if (!['import', 'require'].includes(node.field('function')?.text() ?? '')) return undefined;
  const literal = node.field('arguments')?.child(1);
  if (!literal || !/^(['"`])[^$'"`]*\1$/.test(literal.text())) return undefined;

  const place = placeOf(node, literal);
  const bindings = [{ specifier: place.specifier, name: WHOLE, local: '', isType: false }];
  let value = node;
  while (/^(await|parenthesized)_expression$/.test(String(value.parent()?.kind()))) value = value.parent() as Node;
  const variable = value.parent()?.kind() === 'variable_declarator' ? childOf(value.parent(), 'identifier') : undefined;
  const members = variable ? membersOf(variable.text(), root) : takenFrom(value);
  return { ...place, kind: 'call', bindings, members: members?.includes('then') ? undefined : members };
}

/** The members of a variable that the file uses. Nothing if it hands the whole of it on. */
function membersOf(variable: string, root: Node): string[] | undefined {
  const mentions = nodesOf(root, 'identifier', 'shorthand_property_identifier').filter((n) => n.text() === variable);
  const isDeclaration = (node: Node): boolean =>
    node.parent()?.kind() === 'namespace_import' ||
    (node.parent()?.kind() === 'variable_declarator' && node.prev() === null);
  const taken = mentions.filter((node) => !isDeclaration(node)).map(takenFrom);
  return taken.includes(undefined) ? undefined : taken.flatMap((names) => names ?? []);
}

/** The `a` of `value.a`, or the `a` and `b` of `const { a, b } = value`. */
function takenFrom(value: Node): string[] | undefined {
  const parent = value.parent();
  if (/^(member_expression|nested_type_identifier)$/.test(String(parent?.kind()))) {
    return [parent?.children().at(-1)?.text() ?? ''];
  }
  const pattern = parent?.kind() === 'variable_declarator' ? childOf(parent, 'object_pattern') : undefined;
  if (!pattern || childOf(pattern, 'rest_pattern')) return undefined;
  return pattern.children().flatMap((child) => /^[\w$]+/.exec(child.text()) ?? []);
}

const MAX_LINE = 120;

/** The statements that make `bindings`, one for all the names of a module. */
export function statementsFor(keyword: 'import' | 'export', bindings: Binding[]): string {
  const lines: string[] = [];
  const lists = new Map<string, Binding[]>();
  for (const binding of bindings) {
    const { specifier, name, local, isType, attributes } = binding;
    const source = `'${specifier}'${attributes ? ` ${attributes}` : ''};`;
    const lead = isType ? `${keyword} type` : keyword;
    if (name === NOTHING) lines.push(`import ${source}`);
    else if (name === WHOLE) lines.push(`${lead} * as ${local} from ${source}`);
    else if (name === 'default' && keyword === 'import') lines.push(`${lead} ${local} from ${source}`);
    else lists.set(source, [...(lists.get(source) ?? []), binding]);
  }
  return [...lines, ...[...lists].map(([source, list]) => listStatement(keyword, list, source))].join('\n');
}

function listStatement(keyword: string, bindings: Binding[], source: string): string {
  const areTypes = bindings.every(({ isType }) => isType);
  const items = bindings.map(({ name, local, isType }) => {
    const item = name === local ? name : `${name} as ${local}`;
    return isType && !areTypes ? `type ${item}` : item;
  });
  const lead = areTypes ? `${keyword} type` : keyword;
  const line = `${lead} { ${items.join(', ')} } from ${source}`;
  return line.length <= MAX_LINE ? line : `${lead} {\n${items.map((item) => `  ${item},\n`).join('')}} from ${source}`;
}

/** What is replaced by nothing takes its line break along. */
export function applyEdits(source: string, edits: Edit[]): string {
  let result = source;
  for (const { start, end, text } of edits.toSorted((a, b) => b.start - a.start)) {
    const rest = result.slice(end);
    result = result.slice(0, start) + text + (text ? rest : rest.replace(/^\n/, ''));
  }
  return result;
}
