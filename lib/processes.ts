/**
 * Tells whether a process is still the one that we saw, even after its pid has been reused. A process in another
 * container or on another machine cannot be seen, and so is not known to be dead.
 */

import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import { clientPid } from './clients/environment.ts';
import { DAY_MS, shortHash } from './text.ts';
import { errorCode } from './values.ts';

export interface ProcessId {
  pid: number;
  /** An opaque start time; empty where the system does not tell. */
  start: string;
  /** Where the pid means something, as `MACHINE.BOOT.NAMESPACE`. Without it, the process is taken to be from here. */
  space?: string;
}

/** After so long with no sign of life, a process that cannot be seen counts as gone. */
const UNSEEN_MS = 7 * DAY_MS;

let ownSpace: string | undefined;

/** Only Linux tells its boot and its pid namespace. */
export function pidSpace(): string {
  if (ownSpace) return ownSpace;
  try {
    const [machine, boot] = ['hostname', 'random/boot_id'].map((name) =>
      readFileSync(`/proc/sys/kernel/${name}`, 'utf8'),
    );
    ownSpace = [machine ?? '', boot ?? '', readlinkSync('/proc/self/ns/pid')].map(shortHash).join('.');
  } catch {
    ownSpace = shortHash(`${process.platform} ${hostname()}`);
  }
  return ownSpace;
}

/** `gone` is an earlier boot of this machine. */
export function whereIs({ space }: Pick<ProcessId, 'space'>): 'here' | 'gone' | 'unseen' {
  if (!space || space === pidSpace()) return 'here';
  const [machine, boot, namespace] = String(space).split('.');
  const [ownMachine, ownBoot, ownNamespace] = pidSpace().split('.');
  if (boot && boot === ownBoot) return namespace === ownNamespace ? 'here' : 'unseen';
  return machine === ownMachine && namespace === ownNamespace ? 'gone' : 'unseen';
}

/** A process of this machine, with its start time where that costs no subprocess (Linux). */
export const processId = (pid: number): ProcessId => ({ pid, start: procStat(pid)?.[19] ?? '', space: pidSpace() });

export const isSameProcess = (a: ProcessId, b: ProcessId): boolean => a.pid === b.pid && whereIs(a) === whereIs(b);

/** Whether the process runs, judged without a subprocess. `ifUnseen` is the answer for one that cannot be seen. */
export function isRunning(id: ProcessId, ifUnseen = true): boolean {
  const { pid, start } = id;
  if (!Number.isInteger(pid) || pid <= 0) return false;
  if (whereIs(id) !== 'here') return whereIs(id) === 'unseen' && ifUnseen;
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
  return { ...processId(pid), start: await startOf(pid) };
}

/** `lastSign` is when the process was last known to act, as a value of `Date.now()`. */
export async function isAlive(id: ProcessId, lastSign = Date.now()): Promise<boolean> {
  if (!isRunning(id, Date.now() - lastSign < UNSEEN_MS)) return false;
  const start = id.start && whereIs(id) === 'here' && (await startOf(id.pid));
  return !start || start === id.start;
}

async function startOf(pid: number): Promise<string> {
  if (process.platform === 'linux' || process.platform === 'win32') return processId(pid).start;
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
