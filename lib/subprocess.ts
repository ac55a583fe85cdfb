/** Runs a user's check or compiler so that neither it nor its children outlive the time limit, or us. */
import { tail } from './text.ts';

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
}

const MAX_OUTPUT_CHARS = 16 << 20;

/** Waits on a pipe from us, and kills its whole process group when that closes. It does so even if we get SIGKILL. */
const SUPERVISOR = '(read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" 3<&-';

/** A string is run by the shell, and a list as a program with its arguments. */
export async function runBounded(
  command: string | string[],
  { cwd, seconds, env, input = '', signal }: Limits,
): Promise<Outcome> {
  const { execa } = await import('execa');
  const common = { cwd, env, input, reject: false, buffer: false } as const;
  const [program = '', ...args] = typeof command === 'string' ? [command] : command;
  const child =
    process.platform === 'win32'
      ? execa(program, args, { ...common, shell: typeof command === 'string' })
      : execa(
          '/bin/sh',
          ['-c', SUPERVISOR, 'sh', ...(typeof command === 'string' ? ['/bin/sh', '-c', command] : command)],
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
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    killAll();
  }, seconds * 1000);
  child.once('exit', () => {
    clearTimeout(timer);
    if (process.platform !== 'win32') killAll();
  });
  signal?.addEventListener('abort', killAll);
  const { exitCode } = await child;
  signal?.removeEventListener('abort', killAll);
  clearTimeout(timer);
  return { exitCode: timedOut ? undefined : exitCode, timedOut, output };
}
