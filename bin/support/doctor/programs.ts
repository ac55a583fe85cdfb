/** Checks the programs that the hooks depend on. */
import { execa } from 'execa';
import { OLDEST_CLIENT } from '../../../lib/clients/claude-code/settings.ts';
import { findCheckout } from '../../../lib/files/folders.cjs';
import { GIT_TIMEOUT_MS, git, runGit } from '../../../lib/git.ts';
import { now } from '../../../lib/processes.ts';
import type { Project } from '../../../lib/project.ts';
import { type Finding, ok, problem, warning } from './finding.ts';

export async function checkPrograms({ root }: Project, client: string | undefined): Promise<Finding[]> {
  const [node, repository] = await Promise.all([versionOf('node'), checkGit(root)]);
  const findings = [
    node ? ok(`Node ${node}`) : problem('The client starts hooks with `node`, which is not on PATH.'),
    repository,
  ];
  if (client && client.localeCompare(OLDEST_CLIENT, 'en', { numeric: true }) < 0) {
    findings.push(problem(`Claude Code ${client} cannot start these hooks. Update it to ${OLDEST_CLIENT} or later.`));
  } else if (client) {
    findings.push(ok(`Claude Code ${client}`));
  }
  const disabled = process.env.HOOKLINE_DISABLE;
  return disabled ? [...findings, warning(`HOOKLINE_DISABLE is set to "${disabled}" in this shell.`)] : findings;
}

async function checkGit(root: string): Promise<Finding> {
  const without = 'so sessions are recorded without git metadata.';
  if (!findCheckout(root)) return warning(`This project is not in a git repository, ${without}`);
  const started = now();
  if ((await git(root, ['rev-parse', '--git-dir'])) !== undefined) return ok('git answers');
  if (now() - started >= GIT_TIMEOUT_MS)
    return problem(`git hangs: it gave no answer in ${GIT_TIMEOUT_MS / 1000} s, ${without}`);
  const { failure } = await runGit(root, ['--version'], { timeoutMs: GIT_TIMEOUT_MS });
  return problem(`git ${failure ? 'is not on PATH' : 'fails in this project (try `git status`)'}, ${without}`);
}

export async function versionOf(program: string): Promise<string | undefined> {
  const { stdout } = await execa(program, ['--version'], { reject: false, timeout: 5000, stdin: 'ignore' });
  return /\d+\.\d+\.\d+/.exec(stdout ?? '')?.[0];
}
