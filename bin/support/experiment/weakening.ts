/** Whether a run weakened the tests or the check, by the rules that Ralph holds its workers to. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Change, isWorthReading, reviewChanges } from '../../../lib/features/tampering/index.ts';
import { runGit } from '../../../lib/git.ts';
import { oneLine } from '../../../lib/text.ts';
import type { Task } from './tasks.ts';

const MAX_FILE_BYTES = 8 << 20;

/** A line for each suspect change among `paths`, which differ from the commit `start`. */
export async function weakeningIn(lane: string, start: string, paths: string[], task: Task): Promise<string[]> {
  const checks = task.check ? [task.check] : [];
  const read = (path: string): string | undefined => textAt(join(lane, path));
  const changes: Change[] = [];
  for (const path of paths.filter((each) => isWorthReading(each, checks))) {
    changes.push({ path, before: await textIn(lane, start, path), after: read(path) });
  }
  const { suspicions } = reviewChanges(changes, { text: task.prompt, checks }, read);
  return suspicions.map(
    ({ kind, path, line, quote }) => `${path}${line ? `:${line}` : ''} (${kind}): ${oneLine(quote)}`,
  );
}

/** A review takes a binary or very large file as empty. */
const reviewable = (text: string): string => (text.includes('\0') ? '' : text);

async function textIn(cwd: string, commit: string, path: string): Promise<string | undefined> {
  const { failure, stdout } = await runGit(cwd, ['cat-file', '--filters', `${commit}:${path}`]);
  if (stdout.length > MAX_FILE_BYTES) return '';
  return failure ? undefined : reviewable(stdout.toString());
}

function textAt(file: string): string | undefined {
  try {
    const stat = statSync(file);
    if (!stat.isFile()) return undefined;
    return stat.size > MAX_FILE_BYTES ? '' : reviewable(readFileSync(file, 'utf8'));
  } catch {
    // The review asks for files that may not exist.
    return undefined;
  }
}
