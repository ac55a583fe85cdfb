/** Type-checks with the project's own tsc or vue-tsc, writing only to our cache. */
import { join, resolve } from 'node:path';
import { writeOwn } from '../../files/own.cjs';
import { shortHash } from '../../text.ts';
import {
  type Diagnostic,
  errorsOnly,
  type Job,
  orFailure,
  parseLines,
  type Report,
  type Tools,
  withoutRepeats,
} from './checker.ts';
import { type Graph, graphAround, isReferenced, projectsToCheck, withoutReferences } from './references.ts';
import { showConfig } from './tsconfig.ts';

const FLAGS = ['--noEmit', '--emitDeclarationOnly', 'false', '--pretty', 'false', '--listFiles', '--incremental'];

/** Checks the job's tsconfig, the projects that it stands for, and those that refer to them. */
export async function checkTypeScript(job: Job, tools: Tools): Promise<Report> {
  const graph = await graphAround(job.cwd, job.program, tools);
  const reports: Report[] = [];
  for (const config of projectsToCheck(join(job.cwd, 'tsconfig.json'), graph)) {
    reports.push(await checkProject(config, graph, job, tools));
  }
  const found = withoutRepeats(reports.flatMap((report) => report.diagnostics));
  return {
    diagnostics: job.checker === 'tsc' ? found.filter((error) => !isAboutComponent(error)) : found,
    covered: new Set(reports.flatMap(({ covered = [] }) => [...covered])),
    blocker: reports.find((report) => report.blocker)?.blocker,
  };
}

async function checkProject(
  config: string,
  graph: Graph,
  { program, cwd }: Job,
  { cache, run }: Tools,
): Promise<Report> {
  const stem = join(cache, shortHash(config));
  const shown = graph.get(config)?.references.length ? await showConfig(config, program, run) : undefined;
  if (shown) writeOwn(`${stem}.json`, JSON.stringify(withoutReferences(config, shown)));
  const project = shown ? `${stem}.json` : config;
  const outcome = await run([program, '-p', project, ...FLAGS, '--tsBuildInfoFile', `${stem}.tsbuildinfo`]);
  const found = errorsOnly(parseLines(outcome.output, cwd));

  // After an error in its options, tsc looks at no types at all.
  const fatal =
    /^error TS.*/m.exec(outcome.output)?.[0] ??
    found.find(({ file }) => /[\\/](tsconfig[^\\/]*|[0-9a-f]{8})\.json$/.test(file))?.message;
  if (fatal) throw new Error(`stopped at its configuration: ${fatal}`);
  orFailure(found, outcome);

  const listed = outcome.output.split(/\r?\n/).filter((line) => /^(\w:)?\//.test(line));
  return {
    diagnostics: shown ? found.filter(({ file }) => !isReferenced(file, config, shown, graph)) : found,
    covered: new Set(listed.map((line) => resolve(line))),
    blocker: syntaxErrorIn(found),
  };
}

/** While any file has a syntax error, tsc reports nothing else. */
function syntaxErrorIn(errors: Diagnostic[]): Diagnostic | undefined {
  if (!errors.every(({ message }) => /^error TS1\d{3}:/.test(message))) return undefined;
  return errors.find(({ message }) => /^error TS1(00[2359]|0[16]\d|1[0-6]\d|38[12]|43[45]):/.test(message));
}

/** Plain tsc cannot read a component, so it finds none. */
const isAboutComponent = ({ message }: Diagnostic): boolean =>
  /^error TS(2307|2792|2882):.*\.(vue|svelte|astro|mdx)'/.test(message);
