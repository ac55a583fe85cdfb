/** Keeps the standard streams for the client: reads its event from the input, and lets only the answer reach the output. */
import fs from 'node:fs';
import { createRequire, syncBuiltinESMExports } from 'node:module';
import { decode } from '../files/encoding.cjs';

/** A larger event is refused. The client's own limits keep real ones to a few megabytes. */
const MAX_EVENT_BYTES = 64 << 20;
/** How long the rest of an event may keep us waiting. */
const SILENCE_MS = 5000;

/** Whether the bytes hold a whole JSON value. UTF-16 never seems to, so it is read to its end. */
function isWhole(pieces: Buffer[]): boolean {
  // Few pieces of a large event end in a brace, so few are parsed.
  if (!pieces.at(-1)?.toString('latin1').trimEnd().endsWith('}')) return false;
  try {
    JSON.parse(decode(Buffer.concat(pieces)));
    return true;
  } catch {
    return false;
  }
}

/** The text of one event, as soon as it is whole: the sender need not close the input. */
export async function readInput(): Promise<string> {
  // Most events arrive in one piece, and a stream takes milliseconds to set up.
  const buffer = Buffer.allocUnsafe(1 << 18);
  const pieces: Buffer[] = [];
  try {
    pieces.push(buffer.subarray(0, fs.readSync(0, buffer)));
  } catch {
    // The input has to be waited for with a stream.
  }
  if (pieces[0]?.length !== 0 && !isWhole(pieces)) await readRest(pieces);
  return decode(Buffer.concat(pieces));
}

async function readRest(pieces: Buffer[]): Promise<void> {
  const giveUp = () => process.stdin.destroy(new Error(`The rest of the event did not come in ${SILENCE_MS / 1000} s`));
  const timer = setTimeout(giveUp, SILENCE_MS);
  let size = pieces[0]?.length ?? 0;
  try {
    for await (const piece of process.stdin) {
      pieces.push(piece);
      size += piece.length;
      if (size > MAX_EVENT_BYTES) throw new Error(`The event is over the limit of ${MAX_EVENT_BYTES >> 20} MB`);
      if (isWhole(pieces)) break;
      timer.refresh();
    }
  } finally {
    clearTimeout(timer);
  }
}

// Whatever a script or its child prints goes to standard error. Node cannot move a descriptor, so each way to reach
// standard output is turned aside.

/** The one way left to standard output. */
export const { writeSync } = fs;

// biome-ignore lint/suspicious/noExplicitAny: Node's functions are overloaded, and are called with whatever a script gives
type Untyped = any;

const isStdout = (target: unknown): boolean => target === 1 || target === '/dev/stdout';

/** Lets `change` rewrite the arguments of a method. Its own properties, which `promisify` reads, stay. */
function intercept(owner: Untyped, name: string, change: (args: Untyped[]) => unknown[]): void {
  owner[name] = new Proxy(owner[name], { apply: (method, self, args) => Reflect.apply(method, self, change(args)) });
}

/** A child also gets no standard input of ours, which the client may hold open. */
function divertedStdio(stdio: unknown): unknown {
  const streams = stdio === 'inherit' ? [0, 1, 2] : stdio;
  if (!Array.isArray(streams)) return stdio;
  return streams.map((stream, index) => {
    const descriptor = stream === 'inherit' ? index : (stream?.fd ?? stream);
    if (descriptor === 0) return 'ignore';
    return descriptor === 1 ? 2 : stream;
  });
}

/** When the running script's time is up, by `Date.now`. */
let deadline = Number.POSITIVE_INFINITY;

export function limitChildren(milliseconds: number): void {
  deadline = Date.now() + milliseconds;
}

/** Nothing can interrupt a script that waits for a child synchronously, so the child itself gets the time that is left. */
function withTimeLeft([command, ...rest]: Untyped[]): unknown[] {
  const options = rest.find((each) => each && !Array.isArray(each)) ?? {};
  const left = Math.max(1, deadline - Date.now());
  const isOwnLimitFirst = options.timeout > 0 && options.timeout < left;
  const limit = isOwnLimitFirst || !Number.isFinite(left) ? {} : { timeout: Math.ceil(left), killSignal: 'SIGTERM' };
  return [command, ...rest.filter(Array.isArray), { ...options, ...limit }];
}

/** It costs a few milliseconds, which scripts that are as we shipped them need not pay. */
export function divertDescriptor(): void {
  const childProcess = createRequire(import.meta.filename)('node:child_process');
  for (const name of ['write', 'writev', 'writeFile', 'appendFile']) {
    for (const variant of [name, `${name}Sync`]) {
      intercept(fs, variant, ([target, ...rest]) => [isStdout(target) ? 2 : target, ...rest]);
    }
  }
  intercept(fs, 'createWriteStream', ([path, options]) =>
    isStdout(options?.fd ?? path) ? ['', { ...options, fd: 2, autoClose: false }] : [path, options],
  );
  const withStdio = (args: Untyped[]) =>
    args.map((each) => (each?.stdio ? { ...each, stdio: divertedStdio(each.stdio) } : each));
  // Every asynchronous way to start a child ends in this method.
  intercept(childProcess.ChildProcess.prototype, 'spawn', withStdio);
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    intercept(childProcess, name, (args) => withTimeLeft(withStdio(args)));
  }
  syncBuiltinESMExports();
}
