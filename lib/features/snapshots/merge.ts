/** Makes a change to a file that has changed in other ways too. Unlike git's merge, it allows changes on adjacent lines. */
import { type Entry, linesOf } from './changes.ts';
import { ask, type Repo } from './repo.ts';

/** Replaces the base's lines from `start` up to `end`. */
interface Hunk {
  start: number;
  end: number;
  text: string;
}

export const isSame = (a?: Entry, b?: Entry): boolean => a?.id === b?.id && a?.mode === b?.mode;

/** `current`, with the change from `base` to `changed`. Nothing stands for a file that does not exist. */
export async function mergeEntry(
  repo: Repo,
  current?: Entry,
  base?: Entry,
  changed?: Entry,
): Promise<Entry | undefined | 'conflict'> {
  if (isSame(current, base) || isSame(current, changed)) return changed;
  if (!current || !base || !changed) return 'conflict';
  const lines = await linesOf(repo, base);
  const ours = await hunksOf(repo, base, current);
  const theirs = await hunksOf(repo, base, changed);
  if (!ours || !theirs) return 'conflict';

  const added = theirs.filter((hunk) => !ours.some((other) => isSamePlace(hunk, other) && hunk.text === other.text));
  if (added.some((hunk) => ours.some((other) => collide(hunk, other)))) return 'conflict';
  let text = '';
  let next = 0;
  for (const hunk of [...ours, ...added].sort((a, b) => a.start - b.start || a.end - b.end)) {
    // A last line without a line break would run into what the other side put after it.
    if (text && !text.endsWith('\n')) return 'conflict';
    text += lines.slice(next, hunk.start).join('') + hunk.text;
    next = hunk.end;
  }
  const input = Buffer.from(text + lines.slice(next).join(''), 'latin1');
  const id = await ask(repo, ['hash-object', '-w', '--no-filters', '--stdin'], { input });
  return { id, mode: changed.mode === base.mode ? current.mode : changed.mode };
}

const isSamePlace = (a: Hunk, b: Hunk): boolean => a.start === b.start && a.end === b.end;
const collide = (a: Hunk, b: Hunk): boolean => isSamePlace(a, b) || (a.start < b.end && b.start < a.end);

/** Nothing for a binary file. */
async function hunksOf(repo: Repo, from: Entry, to: Entry): Promise<Hunk[] | undefined> {
  const flags = ['--unified=0', '--inter-hunk-context=0', '--no-color', '--no-ext-diff', '--no-textconv'];
  const diff = await ask(repo, ['diff', ...flags, from.id, to.id]);
  if (/^Binary files /m.test(diff)) return undefined;
  const lines = await linesOf(repo, to);
  return [...diff.matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map((header) => {
    const old = rangeOf(header[1], header[2]);
    const fresh = rangeOf(header[3], header[4]);
    return { ...old, text: lines.slice(fresh.start, fresh.end).join('') };
  });
}

/** A diff names an empty range by the line before it. */
function rangeOf(line = '', count = '1'): { start: number; end: number } {
  const start = count === '0' ? Number(line) : Number(line) - 1;
  return { start, end: start + Number(count) };
}
