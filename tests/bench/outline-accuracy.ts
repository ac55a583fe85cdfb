/**
 * `npx tsx tests/bench/outline-accuracy.ts FOLDER...` compares the outlines of the source files over 12 KB in the
 * folders with what an independent tool finds: the TypeScript compiler, Python's `ast`, or Universal Ctags.
 */
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import ts from 'typescript5';
import { languageOf } from '../../lib/features/languages/index.ts';
import { outlineOf, renderOutline } from '../../lib/features/syntax/outline.ts';
import { parseSource } from '../../lib/features/syntax/parse.ts';
import { filesUnder } from '../support/project.ts';
import { median } from './measure.ts';

const PER_LANGUAGE = 60;
const run = (program, ...args) => execFileSync(program, args, { encoding: 'utf8', maxBuffer: 1 << 28 });

function fromCompiler(file, source) {
  const tree = ts.createSourceFile(file, source, ts.ScriptTarget.Latest, true);
  const found = [];
  const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));
  const visit = (node) => {
    const declares = [
      ts.isFunctionDeclaration,
      ts.isClassDeclaration,
      ts.isInterfaceDeclaration,
      ts.isMethodDeclaration,
      ts.isMethodSignature,
      ts.isAccessor,
    ];
    const holds =
      [ts.isVariableDeclaration, ts.isPropertyDeclaration, ts.isPropertyAssignment].some((is) => is(node)) &&
      isFunction(node.initializer);
    const assigns =
      ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken && isFunction(node.right);
    const name = assigns ? node.left.name : (holds || declares.some((is) => is(node))) && node.name;
    if (name?.text) found.push([name.text, tree.getLineAndCharacterOfPosition(name.getStart()).line + 1]);
    ts.forEachChild(node, visit);
  };
  visit(tree);
  return found;
}

const PYTHON = `import ast, json, sys
kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
print(json.dumps([[n.name, n.lineno] for n in ast.walk(ast.parse(open(sys.argv[1], 'rb').read())) if isinstance(n, kinds)]))`;

function fromCtags(file, language) {
  const forced = { cpp: 'C++', csharp: 'C#' }[language] ?? language;
  const tags = run('ctags', `--language-force=${forced}`, '--output-format=json', '--fields=+n', '-f', '-', file)
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const wanted = tags.filter(
    ({ kind, name }) =>
      /^(func|function|method|singletonMethod|class|struct|interface|trait|module)$/.test(kind) &&
      !/^(__anon|Anonymous)/.test(name),
  );
  // Ctags takes Rust's modules for Ruby's, and `mod x;` defines nothing here.
  return wanted.filter(({ kind }) => kind !== 'module' || language === 'ruby').map(({ name, line }) => [name, line]);
}

const byLanguage = new Map();
for (const file of process.argv.slice(2).flatMap(filesUnder).sort()) {
  const { size } = statSync(file);
  const source = languageOf(file) && size > 12_000 && size < 300_000 && readFileSync(file, 'utf8');
  if (!source || source.length / source.split('\n').length > 300) continue;
  const { name } = languageOf(file, source);
  byLanguage.set(name, [...(byLanguage.get(name) ?? []), file]);
}

function definitionsIn(file, source, language) {
  if (/Script|Tsx/.test(language)) return fromCompiler(file, source);
  if (language === 'python') return JSON.parse(run('python3', '-c', PYTHON, file));
  return fromCtags(file, language);
}

console.log('| Language | Files | Definitions | Found | Smaller by | Without the size limit |');
for (const [language, all] of [...byLanguage].sort()) {
  const files = all.filter((_, index) => index % Math.ceil(all.length / PER_LANGUAGE) === 0);
  const [limited, unlimited] = [[], []];
  let [total, found] = [0, 0];
  for (const file of files) {
    const source = readFileSync(file, 'utf8');
    const outline = outlineOf(parseSource(file, source));
    const expected = definitionsIn(file, source, language);
    const bare = (name) => name.replace(/\s/g, '');
    for (const [name, line] of expected) {
      const isFound = outline.symbols.some(
        (symbol) => bare(symbol.name) === bare(name) && symbol.start <= line && line <= symbol.end,
      );
      if (isFound) found++;
      else if (process.env.VERBOSE) console.log(`missed ${file}:${line} ${name}`);
    }
    total += expected.length;
    limited.push(1 - renderOutline(outline, 9000).length / source.length);
    unlimited.push(1 - renderOutline(outline).length / source.length);
  }
  const percent = (share) => `${(share * 100).toFixed(1)}%`;
  console.log(
    `| ${language} | ${files.length} | ${total} | ${percent(found / total)} | ${percent(median(limited))} | ${percent(median(unlimited))} |`,
  );
}
