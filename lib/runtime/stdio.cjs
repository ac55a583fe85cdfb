/**
 * Keeps the standard streams for the client: reads its event from the input, and lets only the answer reach the output.
 * CommonJS, because an install that cannot compile reads the event too, and so that child_process loads only when used.
 */
const fs = require('node:fs');
const { decode } = require('../files/encoding.cjs');

/** A larger event is refused. The client's own limits keep real ones to a few megabytes. */
const MAX_EVENT_BYTES = 64 << 20;
/** How long the rest of an event may keep us waiting. */
const SILENCE_MS = 5000;

const [QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('"\\{}');

/** @typedef {{ depth: number, inString: boolean, isEscaped: boolean, isWide: boolean }} Scan */

/**
 * Moves `scan` on over the next piece of the input, and says whether the outermost JSON object has closed.
 * @type {(scan: Scan, piece: Buffer) => boolean}
 */
function reachesEnd(scan, piece) {
  // In UTF-16 a byte is no character, so such input is read to its end.
  scan.isWide ||= piece.includes(0);
  if (scan.isWide) return false;
  for (let index = 0; index < piece.length; index++) {
    const byte = piece[index];
    if (scan.isEscaped) scan.isEscaped = false;
    else if (byte === QUOTE) scan.inString = !scan.inString;
    else if (scan.inString) scan.isEscaped = byte === BACKSLASH;
    else if (byte === OPEN) scan.depth++;
    else if (byte === CLOSE) {
      scan.depth--;
      if (scan.depth === 0) return true;
    }
  }
  return false;
}

/**
 * The same answer for the usual event, which comes whole. V8's parser is faster than any loop of ours.
 * @type {(piece: Buffer) => boolean}
 */
function isWhole(piece) {
  try {
    JSON.parse(piece.toString('latin1'));
    return true;
  } catch {
    return false;
  }
}

/**
 * The text of one event, as soon as it is whole: the sender need not close the input.
 * @type {() => Promise<string>}
 */
async function readInput() {
  /** @type {Buffer[]} */
  const pieces = [];
  const scan = { depth: 0, inString: false, isEscaped: false, isWide: false };
  let size = 0;
  /** @type {(piece: Buffer) => boolean} */
  const take = (piece) => {
    pieces.push(piece);
    size += piece.length;
    return size > MAX_EVENT_BYTES || reachesEnd(scan, piece);
  };

  // Most events arrive in one piece, and a stream takes milliseconds to set up.
  const first = firstPiece();
  if (first && isWhole(first)) return decode(first);
  const isComplete = first && (first.length === 0 || take(first));
  if (!isComplete) await takeRest(take);
  if (size > MAX_EVENT_BYTES) throw new Error(`The event is over the limit of ${MAX_EVENT_BYTES >> 20} MB`);
  return decode(Buffer.concat(pieces));
}

/**
 * Nothing if it has to be waited for with a stream.
 * @type {() => Buffer | undefined}
 */
function firstPiece() {
  const buffer = Buffer.allocUnsafe(1 << 18);
  try {
    return buffer.subarray(0, fs.readSync(0, buffer));
  } catch {
    return undefined;
  }
}

/** @type {(take: (piece: Buffer) => boolean) => Promise<void>} */
async function takeRest(take) {
  const giveUp = () => process.stdin.destroy(new Error(`The rest of the event did not come in ${SILENCE_MS / 1000} s`));
  const timer = setTimeout(giveUp, SILENCE_MS);
  try {
    for await (const piece of process.stdin) {
      if (take(piece)) break;
      timer.refresh();
    }
  } finally {
    clearTimeout(timer);
  }
}

// Whatever a script or its child prints goes to standard error. Node cannot move a descriptor, so each way to reach
// standard output is turned aside.

/** The one way left to standard output. */
const { writeSync } = fs;

/** @type {() => typeof import('node:child_process')} */
const childProcess = () => require('node:child_process');

/** @type {() => typeof import('node:crypto')} */
const nodeCrypto = () => require('node:crypto');

/** @type {(target: unknown) => boolean} */
const isStdout = (target) => target === 1 || target === '/dev/stdout';

/**
 * Lets `change` rewrite the arguments of a method. Its own properties, which `promisify` reads, stay.
 * @type {(owner: any, name: string, change: (args: any[]) => any[]) => void}
 */
function intercept(owner, name, change) {
  owner[name] = new Proxy(owner[name], { apply: (method, self, args) => Reflect.apply(method, self, change(args)) });
}

/** @type {() => void} */
function divertStream() {
  Object.defineProperty(process, 'stdout', { configurable: true, get: () => process.stderr });
}

/**
 * A child also gets no standard input of ours, which the client may hold open.
 * @type {(stdio: unknown) => unknown}
 */
function divertedStdio(stdio) {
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

/** @type {(milliseconds: number) => void} */
function limitChildren(milliseconds) {
  deadline = Date.now() + milliseconds;
}

/**
 * Nothing can interrupt a script that waits for a child synchronously, so the child itself gets the time that is left.
 * @type {(args: any[]) => any[]}
 */
function withTimeLeft([command, ...rest]) {
  const options = rest.find((each) => each && !Array.isArray(each)) ?? {};
  const left = Math.max(1, deadline - Date.now());
  const isOwnLimitFirst = options.timeout > 0 && options.timeout < left;
  const limit = isOwnLimitFirst || !Number.isFinite(left) ? {} : { timeout: Math.ceil(left), killSignal: 'SIGTERM' };
  return [command, ...rest.filter(Array.isArray), { ...options, ...limit }];
}

/**
 * It costs a few milliseconds, which scripts that are as we shipped them need not pay.
 * @type {() => void}
 */
function divertDescriptor() {
  for (const name of ['write', 'writev', 'writeFile', 'appendFile']) {
    for (const variant of [name, `${name}Sync`]) {
      intercept(fs, variant, ([target, ...rest]) => [isStdout(target) ? 2 : target, ...rest]);
    }
  }
  intercept(fs, 'createWriteStream', ([path, options]) =>
    isStdout(options?.fd ?? path) ? ['', { ...options, fd: 2, autoClose: false }] : [path, options],
  );
  /** @type {(args: any[]) => any[]} */
  const withStdio = (args) => args.map((each) => (each?.stdio ? { ...each, stdio: divertedStdio(each.stdio) } : each));
  // Every asynchronous way to start a child ends in this method.
  intercept(childProcess().ChildProcess.prototype, 'spawn', withStdio);
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
    intercept(childProcess(), name, (args) => withTimeLeft(withStdio(args)));
  }
  require('node:module').syncBuiltinESMExports();
}

module.exports = { childProcess, divertDescriptor, divertStream, limitChildren, nodeCrypto, readInput, writeSync };
