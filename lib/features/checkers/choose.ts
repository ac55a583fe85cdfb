/** Chooses the checkers that fit some files. */
import { statSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { readText } from '../../files/text-file.ts';
import type { Session } from '../../session.ts';
import { shortHash } from '../../text.ts';
import type { Outcome } from '../../time-limit.ts';
import { foldersUpTo, type Job, nearestWith, type Run } from './checker.ts';
import { forPython } from './choose-python.ts';
import { forScript, lacksModules } from './choose-script.ts';
import { idOf, runnerIn } from './run.ts';
import { type Choice, NOTHING, only, type Search, untrusted } from './search.ts';
import { siteOf } from './sites.ts';

export interface Rules {
  root: string;
  /** The checkers that may execute the project's code. */
  trust: string[];
  /** The user's own checker for a file, if there is one. */
  commandFor?(file: string): string | undefined;
  /** Where the answers of tools are remembered. */
  session?: Session;
}

export interface Plan {
  /** Each job, with the files whose types it is there to check. */
  checks: { job: Job; files: string[] }[];
  /** Why some of the files are not checked. */
  gaps: string[];
  /** The programs that were passed over because they came with the clone. */
  refused: string[];
}

export async function planChecks(files: string[], rules: Rules): Promise<Plan> {
  const checks = new Map<string, Plan['checks'][number]>();
  const gaps = new Set<string>();
  const refused = new Set<string>();
  const choices = new Map<string, Choice>();
  for (const file of files) {
    const kind = [dirname(file), extname(file), rules.commandFor?.(file)].join('\n');
    const choice = choices.get(kind) ?? (await choose(file, rules, refused));
    choices.set(kind, choice);
    if (choice.gap) gaps.add(choice.gap);
    for (const job of choice.jobs) {
      const check = checks.get(idOf(job)) ?? { job, files: [] };
      if (job === choice.jobs[0]) check.files.push(file);
      checks.set(idOf(job), check);
    }
  }
  return { checks: [...checks.values()], gaps: [...gaps], refused: [...refused] };
}

async function choose(file: string, rules: Rules, refused: Set<string>): Promise<Choice> {
  const site = siteOf(rules.root, file);
  if (!site) return NOTHING;
  const asking: Search['asking'] = (cwd, about) => remembering(cwd, about, rules.session);
  const search: Search = { site, file, trust: rules.trust, refused: [], asking };
  const builtIn = await forLanguage(search);
  for (const program of search.refused) refused.add(program);

  const jobs = builtIn.jobs.map((job) => ({ ...job, site }));
  const command = rules.commandFor?.(file);
  if (command) {
    const lacksPackages = site.root !== site.main && lacksModules(site.root, site);
    return { jobs: [...jobs, { checker: 'command', cwd: site.root, program: command, site, lacksPackages }] };
  }
  const isRefused = jobs.length === 0 && search.refused.length > 0;
  return { jobs, gap: isRefused ? 'the checker came with the clone, so it is not run.' : builtIn.gap };
}

function forLanguage(search: Search): Choice | Promise<Choice> {
  const ending = extname(search.file);
  if (/^\.([cm]?[jt]sx?|vue|svelte)$/.test(ending)) return forScript(search);
  if (ending === '.go') return forGo(search);
  if (ending === '.rs') return forRust(search);
  if (ending === '.py' || ending === '.pyi') return forPython(search);
  return NOTHING;
}

function forGo(search: Search): Choice {
  const cwd = nearestWith(search.site.root, search.file, 'go.mod');
  return cwd ? only('go', cwd, search) : NOTHING;
}

function forRust(search: Search): Choice {
  const { site, file, trust } = search;
  if (!trust.includes('cargo')) return { jobs: [], gap: untrusted('cargo') };
  const isWorkspace = (folder: string): boolean => /^\[workspace/m.test(readText(join(folder, 'Cargo.toml')) ?? '');
  const cwd = foldersUpTo(site.root, dirname(file)).find(isWorkspace) ?? nearestWith(site.root, file, 'Cargo.toml');
  return cwd ? only('cargo', cwd, search) : NOTHING;
}

const QUESTION_SECONDS = 20;

/** A tool that fails or hangs gives no answer. One that failed is asked again, since the project may get mended. */
function remembering(cwd: string, about: string, session?: Session): Run {
  return async (command, env) => {
    const changedAt = statSync(about, { throwIfNoEntry: false })?.mtimeMs;
    const memo = session?.memo<{ answer?: Outcome }>(`asked-${shortHash(`${cwd} ${command} ${changedAt}`)}`, {});
    const known = memo?.read().answer;
    if (known) return known;
    const run = runnerIn(cwd, QUESTION_SECONDS);
    const answer = await run(command, env).catch((): Outcome => ({ timedOut: true, output: '' }));
    if (answer.exitCode === 0 || answer.timedOut) memo?.update(() => ({ answer }));
    return answer;
  };
}
