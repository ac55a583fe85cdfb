/** Guards the process against its scripts, and writes the answer. */
import { pause } from '../processes.ts';
import { errorCode, errorMessage } from '../values.ts';
import { divertDescriptor, divertStream, writeSync } from './output.cjs';

/** Writes the dispatcher's result and ends the process, with whatever a timed-out script left running. */
export type Finish = (result: { output?: string; warnings?: string[] }, code?: number) => never;

/** Keeps scripts from corrupting the output or blocking the user by printing, exiting or throwing late. */
export function guardProcess({ areAsShipped = false } = {}): Finish {
  const exit = process.exit.bind(process);
  const warn = (message: string): void => write(2, `hookline: ${message}\n`);
  process.exit = (code) => {
    throw new Error(`it called process.exit(${code ?? ''}); return an answer instead`);
  };
  divertStream();
  if (!areAsShipped) divertDescriptor();
  process.on('uncaughtException', (error) => warn(errorMessage(error)));
  return ({ output, warnings = [] }, code = 0) => {
    warnings.forEach(warn);
    if (output) write(1, `${output}\n`);
    return exit(code);
  };
}

/** It blocks, since Node's stream objects take milliseconds to set up. */
function write(descriptor: number, text: string): void {
  let rest = Buffer.from(text);
  while (rest.length > 0) {
    try {
      rest = rest.subarray(writeSync(descriptor, rest));
    } catch (error) {
      if (errorCode(error) === 'EOF' || errorCode(error) === 'EPIPE') return;
      if (errorCode(error) !== 'EAGAIN') throw error;
      pause(1);
    }
  }
}
