/** Compares and merges texts with git, which needs them as files but needs no repository. */
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ownFolder, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { runGitSync } from '../../../lib/git.ts';

/** `count` lines from the line `start`. Without any, `start` is the line before the gap. */
export interface Lines {
  start: number;
  count: number;
}

export interface Hunk {
  before: Lines;
  after: Lines;
}

function gitOn(texts: string[], args: string[]): string {
  const folder = ownFolder(realpathSync(mkdtempSync(join(tmpdir(), 'hookline-'))), '.');
  try {
    for (const [index, text] of texts.entries()) writeOwn(join(folder, String(index)), text, { durable: false });
    const { status, stdout, stderr, error } = runGitSync(folder, [...args, ...Object.keys(texts)]);
    // A lower status tells of differences or conflicts.
    if (status === null || status > 127) throw new Error(`git ${args[0]} failed: ${error?.message ?? stderr}`);
    return stdout;
  } finally {
    removeOwn(folder);
  }
}

const DIFF = ['diff', '--no-index', '--no-color', '--no-ext-diff', '--no-textconv', '--text', '--inter-hunk-context=0'];

/** The hunks of a unified diff, without its heading. */
export function unifiedDiff(before: string, after: string, context = 3): string {
  // Without the heuristic, lines that were added at the end are shown at the end.
  const diff = gitOn([before, after], [...DIFF, '--no-indent-heuristic', `--unified=${context}`]);
  return diff.slice(Math.max(diff.search(/^@@/m), 0));
}

export function hunksBetween(before: string, after: string): Hunk[] {
  const linesAt = (start = '', count = '1'): Lines => ({ start: Number(start), count: Number(count) });
  const headings = unifiedDiff(before, after, 0).matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm);
  return [...headings].map((match) => ({ before: linesAt(match[1], match[2]), after: linesAt(match[3], match[4]) }));
}

/** Longer than a marker that a file may hold itself. */
const MARKER = 41;
const CONFLICT = new RegExp(
  `^<{${MARKER}} .*\\n([^]*?)^\\|{${MARKER}} .*\\n([^]*?)^={${MARKER}}\\n([^]*?)^>{${MARKER}} .*\\n`,
  'gm',
);

/** Nothing if the two collide. git also objects when we only add lines beside those that the user changed. */
export function mergeTexts(base: string, theirs: string, ours: string): string | undefined {
  const marked = gitOn([theirs, base, ours], ['merge-file', '--stdout', '--diff3', `--marker-size=${MARKER}`]);
  const merged = marked.replace(CONFLICT, (conflict, their: string, common: string, our: string) => {
    if (!common || !their) return conflict;
    if (our.startsWith(common)) return their + our.slice(common.length);
    return our.endsWith(`\n${common}`) ? our.slice(0, -common.length) + their : conflict;
  });
  return merged.includes('<'.repeat(MARKER)) ? undefined : merged;
}
