/** Reads the event from standard input. Plain JavaScript, because an install that cannot compile reads it too. */
const { readSync } = require('node:fs');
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
    return buffer.subarray(0, readSync(0, buffer));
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

module.exports = { readInput };
