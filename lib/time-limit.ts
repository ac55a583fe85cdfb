/** Holds work to a time limit: synchronous code, a promise, or a subprocess with all its children. */
import { runInThisContext } from 'node:vm';
import { tail } from './text.ts';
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
  /** For a program whose children leave its process group: it gets SIGTERM, and this long to end them. */
  graceSeconds?: number;
}

const MAX_OUTPUT_CHARS = 16 << 20;

/**
 * Waits on a pipe from us, and kills its whole process group when that closes. It does so even if we get SIGKILL.
 * The two outputs share a pipe, since a piece of one could otherwise land in the middle of a line of the other.
 */
function supervisor(graceSeconds: number): string {
  const warn = graceSeconds ? `kill 0; sleep ${Number(graceSeconds)};` : '';
  return `(trap '' TERM; read _ <&3; ${warn} kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&- 2>&1`;
}

/**
 * Runs a user's check or compiler so that neither it nor its children outlive the time limit, or us. A string is run by
 * the shell, and a list as a program with its arguments.
 */
export async function runBounded(
  command: string | string[],
  { cwd, seconds, env, input = '', signal, graceSeconds = 0 }: Limits,
): Promise<Outcome> {
  const { execa } = await import('execa');
  const common = { cwd, env, input, reject: false, buffer: false } as const;
  const [program = '', ...args] = typeof command === 'string' ? [command] : command;
  const child =
    process.platform === 'win32'
      ? execa(program, args, { ...common, shell: typeof command === 'string' })
      : execa(
          '/bin/sh',
          [
            '-c',
            supervisor(graceSeconds),
            'sh',
            ...(typeof command === 'string' ? ['/bin/sh', '-c', command] : command),
          ],
          {
            ...common,
            detached: true,
            stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
          },
        );

  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => {
      output = output.length > 2 * MAX_OUTPUT_CHARS ? tail(output + text, MAX_OUTPUT_CHARS) : output + text;
    });
  }
  const killAll = (): void => {
    // A process that left the group may still hold the pipes open.
    setTimeout(() => child.stdio.map((stream) => stream?.destroy()), 1000).unref();
    try {
      if (process.platform === 'win32')
        void execa('taskkill', ['/T', '/F', '/PID', String(child.pid)], { reject: false });
      else if (child.pid) process.kill(-child.pid, 'SIGKILL');
    } catch {
      // They have all gone already.
    }
  };
  const stop = (): void => {
    if (!graceSeconds || process.platform === 'win32') killAll();
    // The supervisor takes it from here.
    else child.stdio[3]?.destroy();
  };
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, seconds * 1000);
  child.once('exit', () => {
    clearTimeout(timer);
    if (process.platform !== 'win32') killAll();
  });
  signal?.addEventListener('abort', stop);
  const { exitCode } = await child;
  signal?.removeEventListener('abort', stop);
  clearTimeout(timer);
  return { exitCode: timedOut ? undefined : exitCode, timedOut, output };
}
