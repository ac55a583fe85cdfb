/**
 * Keeps standard output for the answer: whatever a script or its child prints goes to standard error. Node cannot move
 * a descriptor, so each way to reach it is turned aside. CommonJS, so that child_process loads only when it is used.
 */
const fs = require('node:fs');

/** The one way left to standard output. */
const { writeSync } = fs;

/** @type {() => typeof import('node:child_process')} */
const childProcess = () => require('node:child_process');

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

module.exports = { childProcess, divertDescriptor, divertStream, limitChildren, writeSync };
