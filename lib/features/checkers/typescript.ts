/** Type-checks with the project's own tsc, vue-tsc or svelte-check, writing only to our cache. */
import { existsSync, statSync, utimesSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInside } from '../../files/folders.cjs';
import { writeOwn } from '../../files/own.cjs';
import { readText } from '../../files/text-file.ts';
import { asFields, asList, asNumber, asText, type Fields, parseFields } from '../../values.ts';
import {
  type Diagnostic,
  errorsOnly,
  type Job,
  jsonLines,
  orFailure,
  parseLines,
  type Report,
  type Tools,
} from './checker.ts';
import { derivedConfig, outputFolderOf, projectsFrom, stemOf } from './tsconfig.ts';

const ALONE = ['--noEmit', '--emitDeclarationOnly', 'false', '--incremental', '--tsBuildInfoFile'];

/** A config with references is built as by `tsc -b`, but for its declarations alone. */
export async function checkTypeScript(job: Job, { cache, run }: Tools): Promise<Report> {
  const { program, cwd, config = '', args = [] } = job;
  const projects = projectsFrom(config);
  const isBuild = projects.length > 1;
  for (const project of isBuild ? projects : []) {
    const file = `${stemOf(project.path, cache)}.json`;
    const text = JSON.stringify(derivedConfig(project, cache));
    // tsc builds a project again if its config is newer than its output.
    if (readText(file) !== text) writeOwn(file, text);
  }
  const stem = stemOf(config, cache);
  const command = isBuild ? ['-b', `${stem}.json`] : ['-p', config, ...args, ...ALONE, `${stem}.tsbuildinfo`];
  const recordFiles = projects.map(({ path }) => `${stemOf(path, cache)}.tsbuildinfo`);
  const started = new Date();
  const outcome = await run([program, ...command, '--pretty', 'false']).finally(() => backdate(recordFiles, started));
  // A message may name the config, and the user knows only their own.
  const withOwnConfigs = (message: string): string =>
    projects.reduce((text, { path }) => text.replaceAll(`${stemOf(path, cache)}.json`, path), message);
  const found = errorsOnly(parseLines(outcome.output, cwd));
  for (const error of found) error.message = withOwnConfigs(error.message);

  // After an error in its options, tsc looks at no types at all.
  const isInConfig = ({ file }: Diagnostic): boolean => /[\\/](tsconfig[^\\/]*|[0-9a-f]{8})\.json$/.test(file);
  const fatal = /^error TS.*/m.exec(outcome.output)?.[0] ?? found.find(isInConfig)?.message;
  if (fatal) throw new Error(`stopped at its configuration: ${fatal}`);
  orFailure(found, outcome);

  const records = recordFiles.map((file) => parseFields(readText(file) ?? '') ?? {});
  const outputs = isBuild ? projects.flatMap((project) => outputFolderOf(project) ?? []) : [];
  const imports = records.flatMap((record) => importsIn(asFields(record.program ?? record), cache));
  const skipped = readersOf(outputs, imports);
  const covered = [...new Set(imports.map(({ file }) => file))];

  const errors = found.filter(
    (error) => !skipped.includes(error.file) && !(job.checker === 'tsc' && isAboutComponent(error)),
  );
  const firstError = errors.find(({ message }) => message.startsWith('error TS1')) ?? errors[0];
  const blocker = records.some((each) => stoppedEarly(each, isBuild)) ? firstError : undefined;
  return { errors, covered, skipped, blocker };
}

/** `tsc -b` skips a source that is older than its build record, so it would never see an edit made during a run. */
function backdate(records: string[], time: Date): void {
  for (const file of records) if (existsSync(file) && statSync(file).mtime > time) utimesSync(file, time, time);
}

type Imports = { file: string; imported: (string | undefined)[] };

/** An import that bypasses the references reads the user's own build, which may be stale. */
function readersOf(outputs: string[], imports: Imports[]): string[] {
  const isBuilt = (file: string): boolean => outputs.some((folder) => isInside(folder, file));
  const stale = new Set(imports.map(({ file }) => file).filter(isBuilt));
  for (const read of stale) for (const { file, imported } of imports) if (imported.includes(read)) stale.add(file);
  return [...stale].filter((file) => !isBuilt(file));
}

/** The files in a build record, each with those that it imports. The record's ids count from 1. */
function importsIn({ fileNames, fileIdsList, referencedMap }: Fields, cache: string): Imports[] {
  const files = asList(fileNames).map((name) => resolve(cache, asText(name)));
  const listIds = new Map(asList(referencedMap) as [number, number][]);
  return files.map((file, index) => {
    const ids = asList(asList(fileIdsList)[(listIds.get(index + 1) ?? 0) - 1]);
    return { file, imported: ids.map((id) => files[asNumber(id) - 1]) };
  });
}

/**
 * A syntax error leaves files in the build record as changed, or with a bare id in place of their diagnostics. Before
 * TypeScript 5.6, whose records have `program`, any error also keeps the dependent projects from being built.
 */
function stoppedEarly({ program, changeFileSet, semanticDiagnosticsPerFile }: Fields, isBuild: boolean): boolean {
  if (program) return isBuild || asList(asFields(program).changeFileSet).length > 0;
  return asList(changeFileSet).length > 0 || asList(semanticDiagnosticsPerFile).some(Number.isInteger);
}

/** Plain tsc cannot read a component, so it finds none. */
const isAboutComponent = ({ message }: Diagnostic): boolean =>
  /^error TS(2307|2792|2882):.*\.(vue|svelte|astro|mdx)'/.test(message);

export async function checkSvelte({ program, cwd, args = [], prepare }: Job, { run }: Tools): Promise<Report> {
  if (prepare) orFailure([], await run(prepare));
  const outcome = await run([program, ...args, '--output', 'machine-verbose', '--threshold', 'error']);
  // Each line is a timestamp and a record.
  const errors = jsonLines(outcome.output.replace(/^\d+ /gm, ''))
    .filter(({ type }) => type === 'ERROR')
    .map(({ filename, start, code, message }) => ({
      file: resolve(cwd, asText(filename)),
      line: asNumber(asFields(start).line) + 1,
      message: typeof code === 'number' && code > 0 ? `error TS${code}: ${message}` : `error: ${message}`,
    }));
  return orFailure(errors, outcome);
}
