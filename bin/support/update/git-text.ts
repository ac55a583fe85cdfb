/** Compares and merges texts with git, which needs them as files but needs no repository. */
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ownFolder, removeOwn, writeOwn } from '../../../lib/files/own.cjs';
import { runGitSync } from '../../../lib/git.ts';

/** A status above 0 tells of differences or conflicts. */
function gitOn(texts: string[], args: string[]): { status: number; stdout: string } {
  const folder = ownFolder(realpathSync(mkdtempSync(join(tmpdir(), 'hookline-'))), '.');
  try {
    for (const [index, text] of texts.entries()) writeOwn(join(folder, String(index)), text, { durable: false });
    const { status, stdout, stderr, error } = runGitSync(folder, [...args, ...Object.keys(texts)]);
    if (status === null || status > 127) throw new Error(`git ${args[0]} failed: ${error?.message ?? stderr}`);
    return { status, stdout };
  } finally {
    removeOwn(folder);
  }
}

const DIFF = ['diff', '--no-index', '--no-color', '--no-ext-diff', '--no-textconv', '--text', '--unified=3'];

/** The hunks of a unified diff, without its heading. */
export function unifiedDiff(before: string, after: string): string {
  const { stdout } = gitOn([before, after], DIFF);
  return stdout.slice(Math.max(stdout.search(/^@@/m), 0));
}

/** Nothing if the two edits conflict. */
export function mergeTexts(base: string, theirs: string, ours: string): string | undefined {
  const { status, stdout } = gitOn([theirs, base, ours], ['merge-file', '--stdout']);
  return status === 0 ? stdout : undefined;
}
