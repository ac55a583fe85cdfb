/** What the search for a file's checkers starts from, what it gives, and how it finds a program that may be run. */
import { isUserWide } from '../../runtime/user-wide.ts';
import type { Job, Run, Site } from './checker.ts';
import { binsAbove, binsOnPath, cameWithClone, copiesIn } from './programs.ts';
import { inMain } from './sites.ts';

export type Checker = Job['checker'];

export interface Search {
  site: Site;
  file: string;
  /** The checkers that may execute the project's code. */
  trust: string[];
  /** The programs that were passed over so far because they came with the clone. */
  refused: string[];
  /** Puts questions to a tool. The session remembers each answer until the file `about` changes. */
  asking(cwd: string, about: string): Run;
}

export interface Choice {
  /** The one that checks types comes first. */
  jobs: Job[];
  /** Why the file is not checked, or not for its types. */
  gap?: string;
}

export const NOTHING: Choice = { jobs: [] };

export const notInstalled = (checker: Checker): string => `${checker} is not installed.`;

export function untrusted(checker: Checker): string {
  const option = `{ "post-edit-diagnostics": { "trust": ["${checker}"] } }`;
  return `${checker} would run this project's code. To allow that, put ${option} in hookline.json.`;
}

/** The first copy that may be run: in the `preferred` folders, this checkout, the main one, and then on PATH. */
export function findProgram(name: string, cwd: string, search: Search, preferred: string[] = []): string | undefined {
  const { site } = search;
  const folders = [...preferred, ...binsAbove(cwd, site.root), ...binsAbove(inMain(site, cwd)), ...binsOnPath()];
  return copiesIn([...new Set(folders)], name).find((program) => admit(program, search));
}

/** Whether a program may be run. One that may not is noted as refused. */
export function admit(program: string, { site, refused }: Search): boolean {
  const isRefused = isUserWide() && [...new Set([site.root, site.main])].some((root) => cameWithClone(root, program));
  if (isRefused) refused.push(program);
  return !isRefused;
}

export function only(checker: Checker, cwd: string, search: Search, more: Partial<Job> = {}): Choice {
  const program = findProgram(checker, cwd, search);
  return program ? { jobs: [{ checker, cwd, program, ...more }] } : { jobs: [], gap: notInstalled(checker) };
}
