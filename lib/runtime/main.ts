/** The entry point of a bundle: answers the event in standard input, and always exits 0. */
import { projectRoot } from '../project.ts';
import { errorMessage } from '../values.ts';
import { dispatch, type Launch } from './dispatch.ts';
import { parseEvent, parseInput } from './events.ts';
import { readInput } from './input.cjs';
import { guardProcess } from './stdio.ts';
import { hasOwnInstall, isUserWide } from './user-wide.ts';
import { takenByTwin } from './wired.ts';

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
