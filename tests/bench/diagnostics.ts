/**
 * Holds post-edit-diagnostics against a project's own command, on generated edits to a clean checkout. It installs
 * the hook there, and makes each edit as the first of a session of the real client.
 * Usage: tsx tests/bench/diagnostics.ts FOLDER COUNT COMMAND PATHSPEC...
 */
import { spawnSync } from 'node:child_process';
import { extname, resolve } from 'node:path';
import { runClient } from '../support/client.ts';
import { bash, call } from '../support/model.ts';
import { projectAt, tempFolder } from '../support/project.ts';

type Change = (text: string) => string;

const append =
  (code: string): Change =>
  (text) =>
    `${text}\n${code}\n`;
const replace =
  (from: RegExp, to: string): Change =>
  (text) =>
    text.replace(from, to);
const inScript = (code: string): Change => replace(/<\/script>/, `\n${code}\n</script>`);

/** Some are meant to be harmless and some to break. Which they are is for the project's command to say. */
const CHANGES: Record<string, Change[]> = {
  '.py': [
    replace(/^(def |class )/m, '# A note.\n$1'),
    replace(/^(def|class) (\w+)/m, '$1 $2_renamed'),
    append('\ndef _added() -> str:\n    import pytest\n\n    return pytest.__version__'),
    append('\ndef _added() -> int:\n    return "text"'),
    append('\ndef _added(a: int) -> int:\n    return a + 1'),
    replace(/^(def \w+\()/m, '$1extra: int, '),
    replace(/^import .*\n/m, ''),
  ],
  '.go': [
    replace(/^func /m, '// A note.\nfunc '),
    replace(/^func (\w+)/m, 'func $1Renamed'),
    append('func added(a int) int { return a + 1 }'),
    append('var added int = "text"'),
    append('var added = NewFlagSet("name", ContinueOnError)'),
    replace(/^(func \w+\()/m, '$1extra int, '),
    replace(/^\t"\w+"\n/m, ''),
  ],
  '.ts': [
    replace(/^(export|const) /m, '// A note.\n$1 '),
    replace(/^export (const|function|type|default) (\w+)/m, 'export $1 $2Renamed'),
    append('export function added(a: number): number { return a + 1 }'),
    append("export const added: number = 'text'"),
    replace(/^import (.*\{ ?)(\w+)(.* from '.*').*/m, '$&\nexport $1$2 as again$3'),
    replace(/^import .* from .*\n/m, ''),
  ],
  '.vue': [inScript('// A note.'), inScript("const added: number = 'text'"), replace(/^import .* from .*\n/m, '')],
  '.svelte': [inScript('// A note.'), inScript('let added = ;'), inScript('const added = 1;'), append('{#if}')],
};

const [folder = '.', count = '20', command = '', ...pathspecs] = process.argv.slice(2);
const project = projectAt(resolve(folder), tempFolder());
// Go would look for its modules and its build cache in the temporary home.
const env = { GOMODCACHE: process.env.GOMODCACHE, GOCACHE: process.env.GOCACHE };
const files = project.git('ls-files', ...pathspecs).split('\n');
const passes = (): boolean => spawnSync(command, { cwd: project.root, shell: true }).status === 0;
if (!passes()) throw new Error(`\`${command}\` must pass before the edits.`);
project.install('--only', 'post-edit-diagnostics');

const waits: number[] = [];

/** Every other edit is made by the shell. Gives all that the model was told after it, up to the end of its turn. */
async function editAndListen(file: string, content: string, turn: number): Promise<string> {
  const file_path = project.at(file);
  const draft = project.write('.claude/draft', content);
  let started = 0;
  const edit = () => {
    started = Date.now();
    return turn % 2 ? bash(`cat '${draft}' > '${file}'`) : call('Write', { file_path, content });
  };
  const stop = () => {
    waits.push(Date.now() - started);
    return 'Done.';
  };
  const script = { main: [call('Read', { file_path, limit: 1 }), edit, stop] };
  const { main, notices } = await runClient(project, 'Edit it', script, { env });
  if (project.read(file) !== content) throw new Error(`The client did not write ${file}.`);
  const told = main.slice(2).flatMap(({ latest }) => latest.match(/\S+ reports \d+ .*\n.*|Not checked[:,].*/) ?? []);
  return [...told, ...notices].join('\n');
}

function kindOf(said: string): 'error' | 'unchecked' | 'silent' {
  if (/ reports \d/.test(said)) return 'error';
  return said ? 'unchecked' : 'silent';
}

const tally = { valid: { silent: 0, error: 0, unchecked: 0 }, breaking: { silent: 0, error: 0, unchecked: 0 } };
const sumOf = (kind: keyof typeof tally): number => Object.values(tally[kind]).reduce((sum, each) => sum + each);
const isFull = (kind: keyof typeof tally): boolean => sumOf(kind) >= Number(count);

for (let turn = 0; !(isFull('valid') && isFull('breaking')) && turn < 50 * Number(count); turn++) {
  const file = files[(turn * 13) % files.length] ?? '';
  const changes = CHANGES[extname(file)] ?? [];
  const before = project.read(file);
  const after = changes[turn % changes.length]?.(before) ?? before;
  if (after === before) continue;
  project.write(file, after);
  const kind = passes() ? 'valid' : 'breaking';
  project.write(file, before);
  if (isFull(kind)) continue;

  const said = await editAndListen(file, after, sumOf(kind));
  project.write(file, before);

  const answer = kindOf(said);
  tally[kind][answer]++;
  console.log(kind, answer, `${waits.at(-1)} ms`, file, said.slice(0, 200).replaceAll('\n', ' '));
}
console.table(tally);
console.log(`The longest tool call took ${Math.max(...waits)} ms.`);
