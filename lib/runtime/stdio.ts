/** Blocking reads and writes on the standard descriptors. Node's stream objects take milliseconds to set up. */
import { readSync, writeSync } from 'node:fs';
import { decode } from '../files/text-file.ts';
import { pause } from '../processes.ts';
import { errorCode, errorMessage } from '../values.ts';
import { MAX_EVENT_BYTES } from './events.ts';

/** Standard input as text. Throws once it is past the limit for an event. */
export function readInput(): string {
  const chunks: Buffer[] = [];
  for (let total = 0; total <= MAX_EVENT_BYTES; ) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const count = patiently(() => readSync(0, chunk));
    if (count === 0) return decode(Buffer.concat(chunks)).text;
    chunks.push(chunk.subarray(0, count));
    total += count;
  }
  throw new Error(`The event is over the limit of ${MAX_EVENT_BYTES >> 20} MB`);
}

/** Writes the dispatcher's result and ends the process, with whatever a timed-out script left running. */
export type Finish = (result: { output?: string; warnings?: string[] }, code?: number) => never;

/** Keeps scripts from corrupting the output or blocking the user by printing, exiting or throwing late. */
export function guardProcess(): Finish {
  const exit = process.exit.bind(process);
  const warn = (message: string): void => write(2, `hookline: ${message}\n`);
  process.exit = (code) => {
    throw new Error(`it called process.exit(${code ?? ''}); return an answer instead`);
  };
  console.log = console.info = console.debug = (...values) => console.error(...values);
  process.on('uncaughtException', (error) => warn(errorMessage(error)));
  return ({ output, warnings = [] }, code = 0) => {
    warnings.forEach(warn);
    if (output) write(1, `${output}\n`);
    return exit(code);
  };
}

function write(descriptor: number, text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0, count = 1; done < bytes.length && count > 0; done += count) {
    count = patiently(() => writeSync(descriptor, bytes, done));
  }
}

/** Retries while a non-blocking pipe is not ready. A closed one moves no bytes. */
function patiently(transfer: () => number): number {
  while (true) {
    try {
      return transfer();
    } catch (error) {
      if (errorCode(error) === 'EOF' || errorCode(error) === 'EPIPE') return 0;
      if (errorCode(error) !== 'EAGAIN') throw error;
      pause(1);
    }
  }
}
