/** What commits say about a roadmap: the items that they close, and where it has drifted from the project. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, gitHead } from '../../git.ts';
import { oneLine } from '../../text.ts';
import { plainText } from '../markdown/index.ts';
import { termsOf } from '../words/index.ts';
import { ID, type Roadmap } from './document.ts';
import type { Tracking } from './file.ts';

const CLOSES =
  /(?<!(?:\b(?:not|never|no longer|partly|partially|almost)|n['’]t) )\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|completes):? (?:(?:[A-Z\d]+-|#)\d+(?:,? (?:and )?)?)+/gi;
const UNFINISHED = /\b(?:wip|no|not|start(?:ed)?|part(?:ial(?:ly)?)?|draft|plan|stub|fixup|squash|revert)\b/i;
const PATH = /(?<=^|[\s`(])\w[\w.-]*(?:\/[\w.-]*[\w-])*(?:\.\w+|\/(?=`))/g;

export const quote = (text: string): string => `"${oneLine(plainText(text), 100)}"`;

/** How many commits are read for ids that they close, and for words that resemble an open item. */
const MAX_COMMITS = { closing: 200, similar: 30 };

interface Commit {
  hash: string;
  message: string;
  /** The hash of the commit that it reverts. */
  reverts?: string;
}

/** Newest first. */
async function commitsIn(root: string, range: string, limit: number): Promise<Commit[]> {
  const log = (await git(root, ['log', '-z', `-${limit}`, '--format=%H %B', '--end-of-options', range, '--'])) ?? '';
  return log.split('\0').flatMap((entry) => {
    const [, hash, message = ''] = /^(\w+) (.*)/s.exec(entry) ?? [];
    return hash ? { hash, message, reverts: /This reverts commit (\w+)/.exec(message)?.[1] } : [];
  });
}

/** The ids that a commit closes. A revert does the opposite of the commit that it reverts. */
async function effectOf(root: string, { message, reverts }: Commit): Promise<{ ids: string[]; closes: boolean }> {
  if (!reverts) return { ids: message.match(CLOSES)?.join(' ').match(ID) ?? [], closes: !/^Revert\b/.test(message) };
  const [reverted = { hash: reverts, message: '' }] = await commitsIn(root, reverts, 1);
  const { ids, closes } = await effectOf(root, reverted);
  return { ids, closes: !closes };
}

/** Ticks and reopens items as the new commits say. After a change of branch it only notes the new place, and gives nothing. */
export async function syncCommits(
  root: string,
  roadmap: Roadmap,
  tracking: Tracking,
  hasJustCommitted = false,
): Promise<string[] | undefined> {
  const { branch = null, commit = null } = (await gitHead(root)) ?? {};
  const before = { ...tracking };
  Object.assign(tracking, { branch, commit });
  const isSameBranch = before.branch === branch;
  if (!isSameBranch && !hasJustCommitted) return before.branch ? undefined : [];
  if (!commit || commit === before.commit) return [];
  const range = isSameBranch && before.commit ? `${before.commit}..${commit}` : commit;
  return applyCommits(root, await commitsIn(root, range, isSameBranch ? MAX_COMMITS.closing : 1), roadmap);
}

/** The newest commit that names an id decides. */
async function applyCommits(root: string, commits: Commit[], roadmap: Roadmap): Promise<string[]> {
  const latest = new Map<string, { name: string; closes: boolean }>();
  for (const each of commits) {
    const { ids, closes } = await effectOf(root, each);
    for (const id of ids) if (!latest.has(id)) latest.set(id, { name: each.hash.slice(0, 7), closes });
  }
  return [...latest].flatMap(([id, { name, closes }]) => {
    const text = roadmap.setDone(id, closes);
    if (!text) return [];
    return closes
      ? `ticked ${quote(text)}, as commit ${name} closes ${id}.`
      : `reopened ${quote(text)}, as commit ${name} reverts what closed ${id}.`;
  });
}

/** Paths that git has deleted, and open items that a recent commit resembles. Neither changes the roadmap. */
export async function driftOf(root: string, { focusLines, openItems }: Roadmap, limit = Infinity): Promise<string[]> {
  const texts = [...focusLines.map((line) => line.replace(/^- /, '')), ...openItems.map(({ text }) => text)];
  const named = texts.flatMap((text) => (text.match(PATH) ?? []).map((path) => ({ path, text })));
  const missing = named
    .filter(({ path }) => /[a-z]\.[a-z]|\//i.test(path) && !existsSync(join(root, path)))
    .slice(0, 100);
  const log = ['log', '-200', '--format=', '--name-only', '--relative', '--no-renames', '--diff-filter=D', '--'];
  const [deleted = '', commits] = await Promise.all([
    missing.length ? git(root, [...log, ...missing.map(({ path }) => path)]) : '',
    openItems.length ? commitsIn(root, 'HEAD', MAX_COMMITS.similar) : [],
  ]);
  const gone = missing.filter(({ path }) => `\n${deleted}`.includes(`\n${path}`));

  const finishing = commits
    .filter(({ hash }) => !commits.some(({ reverts }) => reverts === hash))
    .map(({ hash, message }) => ({ name: hash.slice(0, 7), subject: message.split('\n')[0] ?? '' }))
    .filter(({ subject }) => !UNFINISHED.test(subject))
    .map((commit) => ({ ...commit, terms: new Set(termsOf(commit.subject)) }));
  const finished: string[] = [];
  for (const { text } of openItems) {
    if (gone.length + finished.length >= limit) break;
    const wanted = [...new Set(termsOf(plainText(text)))];
    const needed = Math.max(2, wanted.length * 0.66);
    const commit = finishing.find(({ terms }) => wanted.filter((term) => terms.has(term)).length >= needed);
    if (commit)
      finished.push(`${quote(text)} is open, but commit ${commit.name} ${quote(commit.subject)} may have finished it.`);
  }
  return [...gone.map(({ path, text }) => `${path} does not exist, but ${quote(text)} names it.`), ...finished].slice(
    0,
    limit,
  );
}
