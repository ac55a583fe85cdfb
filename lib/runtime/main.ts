/** The entry point of a bundle: answers the event in standard input, and always exits 0. */
import { projectRoot } from '../project.ts';
import { errorMessage } from '../values.ts';
import { dispatch, type Launch } from './dispatch.ts';
import { parseEvent, parseInput } from './events.ts';
import { readInput } from './input.cjs';
import { guardProcess } from './stdio.ts';
import { hasOwnInstall, isUserWide } from './user-wide.ts';

export async function main(launch: Launch): Promise<never> {
  const finish = guardProcess({ areAsShipped: launch.scripts.every(({ isAsShipped }) => isAsShipped) });
  try {
    const event = parseEvent(parseInput(await readInput()));
    const userWide = isUserWide();
    if (!event || (userWide && hasOwnInstall(projectRoot(event.cwd)))) return finish({});
    return finish(await dispatch(event, { ...launch, isUserWide: userWide }));
  } catch (error) {
    const systemMessage = `Hookline skipped an event: ${errorMessage(error)}`;
    return finish({ output: JSON.stringify({ systemMessage }), warnings: [errorMessage(error)] });
  }
}
