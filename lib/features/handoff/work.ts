/** A session's facts, with what only the project can add: which files its commands changed. */
import { existsSync, lstatSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { uncommittedFiles } from '../../git.ts';
import type { Project } from '../../project.ts';
import type { Session } from '../../session.ts';
import { compareTimes } from '../../text.ts';
import { type Command, type Facts, failingChecks, isCode, sessionFacts } from '../transcript/index.ts';

export function workOf(session: Session): Promise<Facts> {
  return session.cached('work', async () => {
    const { root } = session.project;
    const facts = sessionFacts(session);
    const files = await withShellChanges(root, facts);
    return { ...facts, commands: facts.commands.filter((command) => !failedInScratch(root, command, files)), files };
  });
}

/** A test that the session wrote to try something out, and removed or kept outside the project, is no part of its work. */
function failedInScratch(root: string, { ok, checks = [] }: Command, files: Facts['files']): boolean {
  const isRemoved = (target: string): boolean => {
    const [file = ''] = target.split('::');
    const written = files.filter(({ path }) => `/${path}`.endsWith(`/${file}`) || path === file);
    return written.length > 0 && written.every(({ path }) => isAbsolute(path) || !existsSync(join(root, path)));
  };
  return !ok && checks.length > 0 && checks.every(({ targets }) => targets.length > 0 && targets.every(isRemoved));
}

/** More than this is a build or an install that git does not ignore. */
const MAX_UNCOMMITTED = 2000;

/** A generator or a script names no file. Its work is what git finds changed, and was last written while it ran. */
async function withShellChanges(root: string, { files, shellTimes = [] }: Facts): Promise<Facts['files']> {
  const uncommitted = (shellTimes.length > 0 && (await uncommittedFiles(root))) || [];
  if (uncommitted.length > MAX_UNCOMMITTED) return files;
  const known = new Set(files.map(({ path }) => path));
  const written = uncommitted.flatMap((path) => {
    const time = known.has(path)
      ? undefined
      : lstatSync(join(root, path), { throwIfNoEntry: false })?.mtime.toISOString();
    const during = time && shellTimes.find(([start, end]) => start <= time && time <= end);
    return during ? { path, at: during[1], byShell: true } : [];
  });
  return [...files, ...written].sort((a, b) => compareTimes(a.at, b.at));
}

type Work = Pick<Facts, 'files' | 'commands'>;

/** A passing build does not make up for failing tests, and a linter decides nothing. */
export function decidingCheck({ commands }: Work): Command | undefined {
  const checks = commands.filter(({ check }) => check === 'test' || check === 'build');
  return failingChecks(checks).at(-1) ?? checks.at(-1);
}

/** Whether the deciding check passed, and no code changed after it. */
export function endsVerified(work: Work): boolean {
  const check = decidingCheck(work);
  return Boolean(check?.ok && !check.isInDoubt && !work.files.some(({ path, at }) => at > check.at && isCode(path)));
}

/** A rule may have been added since a command ran. */
export async function withoutDeniedOutput(commands: Command[], project: Project): Promise<Command[]> {
  if (!commands.some(({ output, assertion }) => output || assertion)) return commands;
  const { openGate, ruleAgainstOutput } = await import('../permissions/index.ts');
  const denies = await openGate(project);
  return commands.map(({ output = '', assertion = '', ...run }) =>
    ruleAgainstOutput(denies, `${run.command}\n${output}\n${assertion}`, project.root)
      ? run
      : { ...run, output, assertion },
  );
}
