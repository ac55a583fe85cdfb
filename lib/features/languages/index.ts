/** The languages that we parse, each with the tree-sitter node kinds that matter. Kinds are separated by spaces. */

export interface Language {
  name: string;
  /** The version of its `@ast-grep/lang-*` package. Absent for the languages that ast-grep has built in. */
  grammar?: string;
  extensions: string;
  functions: string;
  types: string;
  /** Constants and fields. Those inside a function are left out, unless they hold a function or a class. */
  values: string;
  /** Nodes that count only when they give a name to a function or a class. */
  bindings?: string;
  /** Functions and classes that are written as values. */
  closures?: string;
  /** Parents that add a keyword or a decorator to a definition. */
  wrappers?: string;
  imports: string;
  calls: string;
}

/** A larger file is generated, and would take seconds to parse. */
export const MAX_SOURCE_BYTES = 2 << 20;

const JS = {
  functions: 'function_declaration generator_function_declaration method_definition',
  types: 'class_declaration',
  values: 'variable_declarator field_definition',
  bindings: 'assignment_expression pair',
  closures: 'arrow_function function_expression generator_function class',
  wrappers: 'export_statement lexical_declaration variable_declaration ambient_declaration',
  imports: 'import_statement',
  calls: 'call_expression new_expression',
};
const TS = {
  ...JS,
  functions: `${JS.functions} function_signature method_signature abstract_method_signature`,
  types: `${JS.types} abstract_class_declaration interface_declaration type_alias_declaration enum_declaration internal_module module`,
  values: 'variable_declarator public_field_definition property_signature',
};
const C = {
  functions: 'function_definition preproc_function_def',
  types: 'struct_specifier union_specifier enum_specifier type_definition',
  values: 'declaration field_declaration preproc_def',
  imports: 'preproc_include',
  calls: 'call_expression',
};

export const LANGUAGES: Language[] = [
  { name: 'TypeScript', extensions: 'ts mts cts', ...TS },
  { name: 'Tsx', extensions: 'tsx', ...TS },
  { name: 'JavaScript', extensions: 'js jsx mjs cjs', ...JS },
  {
    name: 'python',
    grammar: '0.0.6',
    extensions: 'py pyi',
    functions: 'function_definition',
    types: 'class_definition type_alias_statement',
    values: 'assignment',
    wrappers: 'decorated_definition',
    imports: 'import_statement import_from_statement',
    calls: 'call',
  },
  {
    name: 'go',
    grammar: '0.0.6',
    extensions: 'go',
    functions: 'function_declaration method_declaration method_elem',
    types: 'type_spec type_alias',
    values: 'const_spec var_spec field_declaration',
    closures: 'func_literal',
    wrappers: 'type_declaration const_declaration var_declaration',
    imports: 'import_spec',
    calls: 'call_expression',
  },
  {
    name: 'rust',
    grammar: '0.0.7',
    extensions: 'rs',
    functions: 'function_item function_signature_item macro_definition',
    types: 'struct_item enum_item union_item trait_item impl_item mod_item type_item associated_type',
    values: 'const_item static_item field_declaration enum_variant',
    imports: 'use_declaration',
    calls: 'call_expression macro_invocation',
  },
  {
    name: 'java',
    grammar: '0.0.7',
    extensions: 'java',
    functions:
      'method_declaration constructor_declaration compact_constructor_declaration annotation_type_element_declaration',
    types: 'class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration',
    values: 'field_declaration constant_declaration enum_constant',
    imports: 'import_declaration',
    calls: 'method_invocation object_creation_expression',
  },
  { name: 'c', grammar: '0.0.6', extensions: 'c h', ...C },
  {
    name: 'cpp',
    grammar: '0.0.6',
    extensions: 'cc cpp cxx hh hpp hxx',
    ...C,
    types: `${C.types} class_specifier namespace_definition alias_declaration concept_definition`,
    closures: 'lambda_expression',
    wrappers: 'template_declaration',
    calls: 'call_expression new_expression',
  },
  {
    name: 'csharp',
    grammar: '0.0.6',
    extensions: 'cs',
    functions:
      'method_declaration constructor_declaration destructor_declaration operator_declaration conversion_operator_declaration indexer_declaration property_declaration local_function_statement',
    types:
      'class_declaration struct_declaration interface_declaration enum_declaration record_declaration delegate_declaration namespace_declaration',
    values: 'field_declaration event_field_declaration event_declaration enum_member_declaration',
    imports: 'using_directive',
    calls: 'invocation_expression object_creation_expression',
  },
  {
    name: 'ruby',
    grammar: '0.0.7',
    extensions: 'rb rake',
    functions: 'method singleton_method',
    types: 'class module singleton_class',
    values: 'assignment alias',
    closures: 'do_block block',
    imports: '',
    calls: 'call',
  },
  {
    name: 'php',
    grammar: '0.0.7',
    extensions: 'php',
    functions: 'function_definition method_declaration',
    types: 'class_declaration interface_declaration trait_declaration enum_declaration',
    values: 'const_declaration property_declaration enum_case',
    imports:
      'namespace_use_declaration require_expression require_once_expression include_expression include_once_expression',
    calls:
      'function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression object_creation_expression',
  },
];

export const grammarPackage = ({ name }: Language): string => `@ast-grep/lang-${name}`;

/** A `.h` file is C++ if its `source` shows it. */
export function languageOf(path: string, source = ''): Language | undefined {
  const ending = path.slice(path.lastIndexOf('.') + 1).toLowerCase();
  const extension = ending === 'h' && /^\s*(?:class \w|namespace \w|template ?<)/m.test(source) ? 'hpp' : ending;
  return path.includes('.') ? LANGUAGES.find(({ extensions }) => extensions.split(' ').includes(extension)) : undefined;
}

/** The languages among `paths` whose grammar is a package of its own. */
export function grammarsFor(paths: string[]): Language[] {
  const endings = new Set(paths.map((path) => path.slice(path.lastIndexOf('.'))));
  const used = [...endings].map((ending) => languageOf(ending));
  return LANGUAGES.filter((language) => language.grammar && used.includes(language));
}
