/**
 * `node end-process-tree.cjs LEADER MARKER GRACE_SECONDS` ends every process that `runBounded` started. It is a program
 * of its own, in plain JavaScript, because it must also run after the hook was killed.
 */
const { spawnSync } = require('node:child_process');
const { readdirSync } = require('node:fs');
const { setTimeout: sleep } = require('node:timers/promises');
const { textIn } = require('../files/folders.cjs');

const [leader, marker = '', graceSeconds] = process.argv.slice(2);
const POLL_MS = 25;
/** A process that belongs to another user, or hangs in the kernel, cannot be killed. */
const MAX_KILL_ROUNDS = 20;

/** @typedef {{ pid: number, parent: number, session: string, environment: string }} Process */

/** @type {() => Process[]} */
function listFromProc() {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.flatMap((pid) => {
    const stat = textIn(`/proc/${pid}/stat`);
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (!session || state === 'Z') return [];
    return { pid: Number(pid), parent: Number(parent), session, environment: textIn(`/proc/${pid}/environ`) };
  });
}

/**
 * The `ps` of macOS does not show session ids, so the process group stands in.
 * @type {() => Process[]}
 */
function listFromPs() {
  const args = ['-axEww', '-o', 'pid=,ppid=,pgid=,state=,command='];
  const { stdout, pid: ps } = spawnSync('/bin/ps', args, { encoding: 'latin1', maxBuffer: 1 << 28 });
  return [...(stdout ?? '').matchAll(/^ *(\d+) +(\d+) +(\d+) +[^Z ](.*)/gm)]
    .map(([, pid, parent, session = '', environment = '']) => ({
      pid: Number(pid),
      parent: Number(parent),
      session,
      environment,
    }))
    .filter(({ pid }) => pid !== ps);
}

/**
 * A process is ours if it is in the leader's session, has the marker variable, or descends from one that is ours.
 * `known` keeps those that have lost their parent since the last search.
 * @type {(known: number[]) => number[]}
 */
function findTree(known) {
  const listed = process.platform === 'linux' ? listFromProc() : listFromPs();
  const others = listed.filter(({ pid }) => pid !== process.pid && pid !== process.ppid);
  const tree = new Set(
    others.filter(
      (each) => each.session === leader || each.environment.includes(`${marker}=`) || known.includes(each.pid),
    ),
  );
  for (const { pid } of tree) for (const other of others) if (other.parent === pid) tree.add(other);
  return [...tree].map(({ pid }) => pid);
}

/** @type {(pids: number[], signal: NodeJS.Signals) => void} */
function signalAll(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has exited already.
    }
  }
}

async function main() {
  let tree = findTree([]);
  if (Number(graceSeconds)) signalAll(tree, 'SIGTERM');
  const deadline = Date.now() + Number(graceSeconds) * 1000;
  while (tree.length && Date.now() < deadline) {
    await sleep(POLL_MS);
    tree = findTree(tree);
  }
  for (let round = 0; tree.length && round < MAX_KILL_ROUNDS; round++) {
    // A stopped process cannot start a child between the search and the kill.
    signalAll(tree, 'SIGSTOP');
    tree = findTree(tree);
    signalAll(tree, 'SIGKILL');
    await sleep(POLL_MS);
    tree = findTree(tree);
  }
}

if (marker) main();
