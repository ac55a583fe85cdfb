import { runInThisContext } from 'node:vm';
import { errorCode } from '../values.ts';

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
