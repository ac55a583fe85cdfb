/** Holds work to a time limit: synchronous code, a promise, or a subprocess with all its children. */
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { runInThisContext } from 'node:vm';
import { randomHex, tail } from './text.ts';
import { errorCode } from './values.ts';

const SLOT = 'hooklineTimedCall';

export class TimeoutError extends Error {}

/** Runs synchronous code under V8's watchdog, which also stops an endless loop or a runaway regex. */
export function withinSync<Result>(milliseconds: number, action: () => Result): Result {
  Object.assign(globalThis, { [SLOT]: action });
  try {
    return runInThisContext(`${SLOT}()`, { timeout: Math.ceil(milliseconds), displayErrors: false });
  } catch (error) {
    throw errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? timeout(milliseconds) : error;
  }
}

/** Gives up waiting after the limit. An endless loop that begins after an `await` is beyond its reach. */
export async function within<Result>(milliseconds: number, result: Result | Promise<Result>): Promise<Result> {
  if (!(result instanceof Promise)) return result;
  // Most handlers find nothing to do and wait for nothing, and the first timer of a process costs a millisecond.
  const waiting = Symbol();
  const early = await Promise.race([result, new Promise<symbol>((resolve) => process.nextTick(resolve, waiting))]);
  if (early !== waiting) return result;

  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(timeout(milliseconds)), milliseconds);
  });
  return Promise.race([result, expiry]).finally(() => clearTimeout(timer));
}

const timeout = (milliseconds: number): Error => new TimeoutError(`timed out after ${milliseconds / 1000} s`);

export interface Outcome {
  /** Absent if it was stopped or could not start. */
  exitCode?: number;
  timedOut: boolean;
  /** Standard output and error together; the end of them if there is very much. */
  output: string;
}

interface Limits {
  cwd: string;
  seconds: number;
  env?: Record<string, string>;
  input?: string;
  signal?: AbortSignal;
  /** For a program that must clean up: its process tree gets SIGTERM, and this long before SIGKILL. */
  graceSeconds?: number;
}

const MAX_OUTPUT_CHARS = 16 << 20;

/**
 * A subshell waits on a pipe from us, and ends the process tree when that closes. It does so even if we get SIGKILL.
 * The two outputs share a pipe, since a piece of one could otherwise land in the middle of a line of the other.
 */
const SUPERVISOR = `(trap '' TERM; read _ <&3; NODE_OPTIONS= "$1" "$2" $$ "$3" "$4"; kill -9 0) >/dev/null 2>&1 &
shift 4; exec "$@" 3<&- 2>&1`;

/**
 * Runs a user's check or compiler so that neither it nor any descendant outlives the time limit, or us. When it exits
 * in time, only its process group is ended, so a build daemon stays. A string is run by the shell, and a list as a
 * program with its arguments.
 */
export async function runBounded(
  command: string | string[],
  { cwd, seconds, env, input = '', signal, graceSeconds = 0 }: Limits,
): Promise<Outcome> {
  const { execa } = await import('execa');
  // Descendants inherit this variable, so one that detaches and loses its parent can still be found.
  const marker = `HOOKLINE_PROCESS_${randomHex()}`;
  const common = { cwd, env: { ...env, [marker]: '1' }, input, reject: false, buffer: false } as const;
  const isWindows = process.platform === 'win32';
  const [program = '', ...args] = typeof command === 'string' ? [command] : command;
  const words = typeof command === 'string' ? ['/bin/sh', '-c', command] : command;
  const ender = [process.execPath, join(import.meta.dirname, 'runtime', 'end-process-tree.cjs'), marker];
  const child = isWindows
    ? execa(program, args, { ...common, shell: typeof command === 'string' })
    : execa('/bin/sh', ['-c', SUPERVISOR, 'sh', ...ender, String(graceSeconds), ...words], {
        ...common,
        detached: true,
        stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      });

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => {
      output = output.length > 2 * MAX_OUTPUT_CHARS ? tail(output + text, MAX_OUTPUT_CHARS) : output + text;
    });
  }
  const killGroup = (): void => {
    // A process that left the group may still hold the pipes open.
    setTimeout(() => child.stdio.map((stream) => stream?.destroy()), 1000).unref();
    try {
      // If taskkill fails, the child itself is still ended, so that the wait ends.
      if (isWindows) execa('taskkill', ['/T', '/F', '/PID', String(child.pid)]).catch(() => child.kill());
      else if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // They have all gone already.
    }
  };
  const supervisor = child.stdio[3] as Duplex | undefined;
  const stop = (): void => {
    // The supervisor is in the group, and must finish first.
    child.off('exit', killGroup);
    if (!supervisor || supervisor.destroyed) killGroup();
    else supervisor.once('close', killGroup).end();
  };
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, seconds * 1000);
  child.once('exit', () => clearTimeout(timer));
  if (!isWindows) child.once('exit', killGroup);
  signal?.addEventListener('abort', stop);
  const { exitCode } = await child;
  signal?.removeEventListener('abort', stop);
  clearTimeout(timer);
  return { exitCode: timedOut ? undefined : exitCode, timedOut, output };
}
