/** What commits say about a roadmap: the items that they close, and where it has drifted from the project. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { git, gitHead } from '../../git.ts';
import { oneLine } from '../../text.ts';
import { plainText } from '../markdown/index.ts';
import { termsOf } from '../words/index.ts';
import type { Roadmap } from './document.ts';
import type { Tracking } from './file.ts';

const ID = /\b[A-Z][A-Z0-9]+-\d+\b|(?<![\w/])#\d+\b/g;
const CLOSES =
  /(?<!(?:\b(?:not|never|no longer|partly|partially|almost)|n['’]t) )\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|completes):? (?:(?:[A-Z\d]+-|#)\d+(?:,? (?:and )?)?)+/gi;
const OTHER_ITEMS = /\b(?:after|blocked by|depends on|needs|see)\b.*/i;
const UNFINISHED = /\b(?:wip|no|not|start(?:ed)?|part(?:ial(?:ly)?)?|draft|plan|stub|fixup|squash)\b/i;
const PATH = /(?<=^|[\s`(])\w[\w.-]*(?:\/[\w.-]*[\w-])*(?:\.\w+|\/(?=`))/g;

export const quote = (text: string): string => `"${oneLine(plainText(text), 100)}"`;

/** The newest commits of a range, without reverts and what they revert. */
async function commitsIn(root: string, range: string, limit: number): Promise<{ name: string; message: string }[]> {
  const log = (await git(root, ['log', '-z', `-${limit}`, '--format=%H %B', '--end-of-options', range, '--'])) ?? '';
  const reverted = new Set(log.match(/(?<=This reverts commit )\w+/g));
  return log.split('\0').flatMap((entry) => {
    const [, hash = '', message = ''] = /^(\w+) (.*)/s.exec(entry) ?? [];
    return !hash || reverted.has(hash) || /^Revert\b/.test(message) ? [] : { name: hash.slice(0, 7), message };
  });
}

/** Ticks the items that new commits close. After a change of branch it only notes the new place, and gives nothing. */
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
  const commits = await commitsIn(root, range, isSameBranch ? 200 : 1);
  const closers = new Map(commits.flatMap(({ name, message }) => closedBy(message).map((id) => [id, name])));

  const { openItems } = roadmap;
  return [...closers].flatMap(([id, name]) => {
    const [item, another] = openItems.filter(({ text }) => text.replace(OTHER_ITEMS, '').match(ID)?.[0] === id);
    // An item with open items below it is a goal of its own.
    if (!item || another || openItems.some(({ parent }) => parent === item)) return [];
    roadmap.tick(item);
    return `ticked ${quote(item.text)}, as commit ${name} closes ${id}.`;
  });
}

const closedBy = (message: string): string[] => message.match(CLOSES)?.join(' ').match(ID) ?? [];

/** Paths that git has deleted, and open items that a recent commit resembles. Neither changes the roadmap. */
export async function driftOf(root: string, { focusLines, openItems }: Roadmap): Promise<string[]> {
  const texts = [...focusLines.map((line) => line.replace(/^- /, '')), ...openItems.map(({ text }) => text)];
  const named = texts.flatMap((text) => (text.match(PATH) ?? []).map((path) => ({ path, text })));
  const missing = named
    .filter(({ path }) => /[a-z]\.[a-z]|\//i.test(path) && !existsSync(join(root, path)))
    .slice(0, 100);
  const log = ['log', '-200', '--format=', '--name-only', '--relative', '--no-renames', '--diff-filter=D', '--'];
  const [deleted = '', commits] = await Promise.all([
    missing.length ? git(root, [...log, ...missing.map(({ path }) => path)]) : '',
    openItems.length ? commitsIn(root, 'HEAD', 30) : [],
  ]);
  const gone = missing.filter(({ path }) => `\n${deleted}`.includes(`\n${path}`));

  const subjects = commits.map(({ name, message }) => `${name} ${message.split('\n')[0]}`);
  const finishing = subjects.filter((line) => !UNFINISHED.test(line)).map((line) => ({ line, terms: termsOf(line) }));
  const finished = openItems.flatMap(({ text }) => {
    const wanted = [...new Set(termsOf(plainText(text)))];
    const needed = Math.max(2, wanted.length * 0.66);
    const commit = finishing.find(({ terms }) => wanted.filter((term) => terms.includes(term)).length >= needed);
    return commit ? `${quote(text)} is open, but commit ${oneLine(commit.line, 100)} may have finished it.` : [];
  });
  return [...gone.map(({ path, text }) => `${path} does not exist, but ${quote(text)} names it.`), ...finished];
}
