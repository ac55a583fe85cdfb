/** Chooses the checkers that fit some files. */
import { dirname, extname, join } from 'node:path';
import { readText } from '../../files/text-file.ts';
import { foldersUpTo, type Job, nearestWith } from './checker.ts';
import { forPython } from './choose-python.ts';
import { forScript, lacksModules } from './choose-script.ts';
import { idOf } from './run.ts';
import { type Choice, NOTHING, only, type Search, siteOf, untrusted } from './search.ts';

export interface Rules extends Pick<Search, 'trust' | 'session'>, Pick<Job, 'agent' | 'seconds'> {
  root: string;
  /** The user's own checker for a file, if there is one. */
  commandFor?(file: string): string | undefined;
}

export interface Plan {
  /** Each job, with the files that it is there for. */
  checks: { job: Job; files: string[] }[];
  /** Why some of the files are not checked. */
  gaps: string[];
  /** The programs that were passed over because they came with the clone. */
  refused: string[];
}

export async function planChecks(files: string[], rules: Rules): Promise<Plan> {
  const { root, trust, session, agent, seconds } = rules;
  const checks = new Map<string, Plan['checks'][number]>();
  const refused: string[] = [];
  const choices = new Map<string, Choice>();
  for (const file of files) {
    const site = siteOf(root, file);
    if (!site) continue;
    // The files of a folder that end alike, such as in `.test.ts`, share their checkers.
    const kind = file.replace(/[^\\/.]*(?=[^\\/]*$)/, '');
    const choice = choices.get(kind) ?? (await choose({ site, file, trust, refused, session }, rules));
    choices.set(kind, choice);
    for (const [index, target] of choice.jobs.entries()) {
      const job = { ...target, site, agent, seconds, isExtra: index > 0 };
      checks.set(idOf(job), { job, files: [...(checks.get(idOf(job))?.files ?? []), file] });
    }
  }
  const gaps = [...choices.values()].flatMap(({ gap }) => gap ?? []);
  return { checks: [...checks.values()], gaps: [...new Set(gaps)], refused: [...new Set(refused)] };
}

async function choose(search: Search, { commandFor }: Rules): Promise<Choice> {
  const { site, file, refused } = search;
  const { jobs, gap } = await forLanguage(search);
  const command = commandFor?.(file);
  if (command) {
    const lacksPackages = site.root !== site.main && lacksModules(site.root, site);
    return { jobs: [...jobs, { checker: 'command', cwd: site.root, program: command, lacksPackages }] };
  }
  const isRefused = gap && jobs.length === 0 && refused.length > 0;
  return { jobs, gap: isRefused ? 'the checker came with the clone, so it is not run.' : gap };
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
