/** Tells whether a process is still the one that we saw, even after its pid has been reused. */

import { existsSync, readFileSync } from 'node:fs';
import { clientPid } from './clients/claude-code/environment.ts';
import { errorCode } from './values.ts';

export interface ProcessId {
  pid: number;
  /** An opaque start time; empty where the system does not tell. */
  start: string;
}

/** The start time where it costs no subprocess (Linux), else an empty string. */
export function quickStartOf(pid: number): string {
  return procStat(pid)?.[19] ?? '';
}

/** Whether the process runs, judged without a subprocess. */
export function isRunning({ pid, start }: ProcessId): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  const stat = procStat(pid);
  if (stat) return stat[0] !== 'Z' && (!start || stat[19] === start);
  try {
    process.kill(pid, 0);
    return true;
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

export async function clientProcess(): Promise<ProcessId> {
  const pid = clientPid();
  return { pid, start: await startOf(pid) };
}

export async function isAlive(id: ProcessId): Promise<boolean> {
  if (!isRunning(id)) return false;
  const start = id.start && (await startOf(id.pid));
  return !start || start === id.start;
}

async function startOf(pid: number): Promise<string> {
  if (process.platform === 'linux' || process.platform === 'win32') return quickStartOf(pid);
  return psColumn(pid, 'lstart');
}

async function psColumn(pid: number, column: string): Promise<string> {
  const { execa } = await import('execa');
  const options = { reject: false, timeout: 2000, env: column === 'lstart' ? { LC_ALL: 'C', TZ: 'UTC' } : {} };
  return (await execa('ps', ['-ww', '-o', `${column}=`, '-p', String(pid)], options)).stdout?.trim() ?? '';
}

/** A process's command line; none on Windows. `ps` does not tell a space in an argument from one between two. */
export async function argumentsOf(pid: number): Promise<string[]> {
  if (process.platform === 'win32') return [];
  const file = `/proc/${pid}/cmdline`;
  if (process.platform === 'linux') return existsSync(file) ? readFileSync(file, 'utf8').split('\0') : [];
  return (await psColumn(pid, 'args')).split(' ');
}

/** The fields of /proc/PID/stat that follow the command name, which may itself hold spaces and brackets. */
function procStat(pid: number): string[] | undefined {
  if (process.platform !== 'linux') return undefined;
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  } catch {
    return undefined;
  }
}

/** Blocks the thread. Locks are synchronous, so that no handler can await while it holds one. */
export function pause(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

/** Milliseconds on a clock that never jumps. The `performance` global loads a module on first use. */
export const now = (): number => process.uptime() * 1000;
