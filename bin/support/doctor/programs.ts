/** Checks the programs that the hooks depend on. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { execa } from 'execa';
import { OLDEST_CLIENT } from '../../../lib/clients/claude-code/settings.ts';
import { findCheckout, isInside, pastable, realPath } from '../../../lib/files/folders.cjs';
import { GIT_TIMEOUT_MS, runGit } from '../../../lib/git.ts';
import type { Project } from '../../../lib/project.ts';
import { oneLine } from '../../../lib/text.ts';
import { type Finding, note, ok, problem, warning } from './finding.ts';

export async function checkPrograms({ root }: Project, client: string | undefined): Promise<Finding[]> {
  const [node, repository] = await Promise.all([versionOf('node'), checkGit(root)]);
  const findings = [node ? ok(`Node ${node}`) : problem('The client starts hooks with `node`, which is not on PATH.')];
  findings.push(...[nodeAdvice() ?? []].flat().map(note), repository);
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
  const { failure, timedOut } = await runGit(root, ['rev-parse'], { timeoutMs: GIT_TIMEOUT_MS, detached: true });
  if (!failure) return ok('git answers');
  if (failure.includes('ENOENT')) return problem(`git is not on PATH, ${without}`);
  return problem(`git ${timedOut ? 'hangs' : 'fails'} (${oneLine(failure, 200)}), ${without}`);
}

/** Only a shell's start-up files put a version manager's Node on PATH, and a desktop or a service reads none of them. */
export function nodeAdvice(): string | undefined {
  const isEverywhere = (folder: string): boolean =>
    existsSync(join(folder, 'node')) && !isInside(realPath(homedir()), realPath(folder));
  if (process.platform === 'win32' || process.env.PATH?.split(delimiter).some(isEverywhere)) return undefined;
  const link = `sudo ln -s ${pastable(process.execPath, '/usr/local/bin')} /usr/local/bin/node`;
  return `Claude Code may not find Node unless your shell starts it. Then run:\n        ${link}`;
}

export async function versionOf(program: string): Promise<string | undefined> {
  const { stdout } = await execa(program, ['--version'], { reject: false, timeout: 5000, stdin: 'ignore' });
  return /\d+\.\d+\.\d+/.exec(stdout ?? '')?.[0];
}
