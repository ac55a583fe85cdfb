import { join } from 'node:path';
import { Command } from 'commander';
import { learningById, SHARED_LEARNING_FORMAT, sharedDir, withMemory } from '../lib/features/memory/index.ts';
import { writeOwn } from '../lib/files/own.cjs';
import { git } from '../lib/git.ts';
import { randomHex } from '../lib/text.ts';
import { addToJson, print, shownPath } from './support/cli/print.ts';
import { currentProject } from './support/install/target.ts';

export default new Command('share')
  .description('put a learning in a file to commit, so that teammates recall it after a pull')
  .argument('<id>', 'the start of its id')
  .action(async (prefix: string) => {
    const project = currentProject();
    const { session, confirmations, shared, ...learning } = await withMemory(project, (memory) =>
      learningById(memory, prefix),
    );
    addToJson({ id: learning.id });
    if (shared) return print(`${learning.id} is already shared.`);
    // A file each, with a random ending, merges without conflict even when two people share the same thing.
    const file = join(sharedDir(project), `${learning.id}-${randomHex()}.json`);
    writeOwn(file, `${JSON.stringify({ v: SHARED_LEARNING_FORMAT.version, ...learning }, null, 2)}\n`, { mode: 0o644 });
    const isIgnored = await git(project.root, ['check-ignore', file]);
    print(
      `Shared ${learning.id}. Commit ${shownPath(file)}${isIgnored ? ' with `git add -f`, as git ignores it' : ''}.`,
    );
  });
