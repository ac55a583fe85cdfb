/** The entry point of a bundle: answers the event in standard input, in a process that is guarded against its scripts. */
import { pause } from '../processes.ts';
import { projectRoot } from '../project.ts';
import { errorCode, errorMessage } from '../values.ts';
import { dispatch, type Launch } from './dispatch.ts';
import { parseEvent, parseInput } from './events.ts';
import { divertDescriptor, readInput, writeSync } from './stdio.ts';
import { hasOwnInstall, isUserWide } from './user-wide.ts';
import { takenByTwin } from './wiring.ts';

/** Always exits 0. */
export async function main(launch: Launch): Promise<never> {
  const finish = guardProcess({ areAsShipped: launch.scripts.every(({ isAsShipped }) => isAsShipped) });
  try {
    const input = await readInput();
    const event = parseEvent(parseInput(input));
    const root = projectRoot(event.cwd);
    const userWide = isUserWide();
    if (userWide && hasOwnInstall(root)) return finish({});
    const taken = userWide ? [] : takenByTwin(root, event.hook_event_name, input);
    const scripts = launch.scripts.filter(({ name }) => !taken.includes(name));
    if (taken.length && scripts.length === 0) return finish({});
    return finish(await dispatch(event, { ...launch, scripts, isUserWide: userWide }));
  } catch (error) {
    const systemMessage = `Hookline skipped an event: ${errorMessage(error)}`;
    return finish({ output: JSON.stringify({ systemMessage }), warnings: [errorMessage(error)] });
  }
}

/** Writes the dispatcher's result and ends the process, with whatever a timed-out script left running. */
export type Finish = (result: { output?: string; warnings?: string[] }, code?: number) => never;

/** Keeps scripts from corrupting the output or blocking the user by printing, exiting or throwing late. */
export function guardProcess({ areAsShipped = false } = {}): Finish {
  const exit = process.exit.bind(process);
  const warn = (message: string): void => write(2, `hookline: ${message}\n`);
  process.exit = (code) => {
    throw new Error(`it called process.exit(${code ?? ''}); return an answer instead`);
  };
  Object.defineProperty(process, 'stdout', { configurable: true, get: () => process.stderr });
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
