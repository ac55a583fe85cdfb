/**
 * An exclusive lock that outlives no owner. `lockfile` creates the file; whoever writes its first line owns it.
 * Age alone never frees a lock whose owner we can identify: under contention, that gives two holders.
 */
import { closeSync, constants, readFileSync, statSync, utimes, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import lockfile from 'lockfile';
import { isRunning, now, pause, processId, whereIs } from '../processes.ts';
import { randomHex, shortHash } from '../text.ts';
import { errorCode } from '../values.ts';
import { ensureFolder, openOwn, ownPath } from './own.cjs';

export const WAIT_MS = 5000;
/** How long the creator of a lock has to sign it before a waiter may. */
const UNSIGNED_MS = 250;
/** A lock of this age is free if its owner cannot be seen, or its pid may have been reused. */
const UNIDENTIFIED_MS = 60_000;

export class LockTimeout extends Error {}

/** Runs `action` while holding the lock of `file`. Do not nest it on one file. */
export function withLock<Result>(file: string, action: () => Result, waitMs = WAIT_MS): Result {
  return hold(`${file}.lock`, action, now() + waitMs);
}

/** Like `withLock`, for work that awaits. */
export async function inTurn<Result>(file: string, action: () => Promise<Result>, waitMs = WAIT_MS): Promise<Result> {
  const lock = `${file}.lock`;
  const release = acquire(lock, now() + waitMs);
  // To a process that cannot identify us, only a fresh time shows that we are still there.
  const refresh = setInterval(() => utimes(lock, new Date(), new Date(), () => {}), UNIDENTIFIED_MS / 4);
  return action().finally(() => {
    clearInterval(refresh);
    release();
  });
}

/** Removes a lock file unless a running process owns it. */
export function clearDeadLock(lock: string): void {
  const owner = ownerOf(lock);
  if (owner === undefined || (owner && !isAbandoned(lock, owner))) return;
  hold(lock, () => {}, now() + 2 * UNSIGNED_MS);
}

function hold<Result>(lock: string, action: () => Result, deadline: number): Result {
  const release = acquire(lock, deadline);
  try {
    return action();
  } finally {
    release();
  }
}

/** Gives the function that releases the lock. That leaves alone a lock that is no longer ours. */
function acquire(lock: string, deadline: number): () => void {
  ownPath(lock);
  const { pid, start, space } = processId(process.pid);
  const signature = `${pid}:${start}:${randomHex()}:${space}`;
  let unsignedSince: number | undefined;
  for (let attempt = 0; ; attempt++) {
    const isCreator = create(lock);
    if (isCreator || isLeftUnsigned(unsignedSince)) sign(lock, signature);
    const owner = ownerOf(lock);
    if (owner === signature) return () => unlock(lock, signature);
    if (now() > deadline) throw new LockTimeout(`Gave up waiting for ${lock}, held by process ${owner?.split(':')[0]}`);
    unsignedSince = owner === '' ? (unsignedSince ?? now()) : undefined;
    if (owner && isAbandoned(lock, owner)) evict(lock, owner, deadline);
    else pause(1 + Math.random() * Math.min(2 * attempt, 20));
  }
}

const isLeftUnsigned = (since: number | undefined): boolean => since !== undefined && now() - since > UNSIGNED_MS;

/** Only the holder of a second lock, named for the dead owner, may remove that owner's lock. */
function evict(lock: string, owner: string, deadline: number): void {
  hold(`${lock}.${shortHash(owner)}.lock`, () => unlock(lock, owner), deadline);
}

function unlock(lock: string, owner: string): void {
  if (ownerOf(lock) === owner) lockfile.unlockSync(lock);
}

function create(lock: string, mayMakeFolder = true): boolean {
  try {
    lockfile.lockSync(lock);
    return true;
  } catch (error) {
    const code = errorCode(error);
    // Windows refuses to create a file whose deletion is still pending.
    if (code === 'EEXIST' || (code === 'EPERM' && process.platform === 'win32')) return false;
    if (code !== 'ENOENT' || !mayMakeFolder) throw error;
    ensureFolder(dirname(lock));
    return create(lock, false);
  }
}

/** Appends without creating, so that a late signer lands on the second line, or nowhere. */
function sign(lock: string, signature: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openOwn(lock, constants.O_WRONLY | constants.O_APPEND);
    writeSync(descriptor, `${signature}\n`);
  } catch (error) {
    if (errorCode(error) !== 'ENOENT') throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function ownerOf(lock: string): string | undefined {
  try {
    const text = readFileSync(lock, 'utf8');
    return text && (text.split('\n')[0] || 'damaged');
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'EPERM') return undefined;
    throw error;
  }
}

function isAbandoned(lock: string, owner: string): boolean {
  const [pid, start = '', , space] = owner.split(':');
  const id = { pid: Number(pid), start, space };
  const isUnseen = whereIs(id) === 'unseen';
  // Our own pid means a script that was stopped at its time limit, with no chance to release.
  if (!isUnseen && (id.pid === process.pid || !isRunning(id))) return true;
  if (start && !isUnseen) return false;
  return Date.now() - (statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now()) > UNIDENTIFIED_MS;
}
