/** What a learning is, when it has gone stale, and how one is shown. */
import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isInside } from '../../project.ts';
import { oneLine, shortHash } from '../../text.ts';

export const KINDS = ['fix', 'failed approach', 'decision', 'preference', 'convention'] as const;
export type Kind = (typeof KINDS)[number];

/**
 * Strongest first. `request` is the user asking us to remember, and `user` is their words at a rejection or a question,
 * which only earlier versions stored.
 * `repository` is any shared learning that the user has no copy of, whatever its file says.
 */
export const ORIGINS = ['request', 'user', 'evidence', 'model', 'repository'] as const;
export type Origin = (typeof ORIGINS)[number];

export const MAX_LEARNING_CHARS = 2000;

export interface Lesson {
  text: string;
  kind: Kind;
  origin: Origin;
  /** Names the occasion, so that reading it again confirms nothing. */
  evidence: string;
  at?: string;
  session?: string;
  files?: string[];
  /** For a fix, the key of the error that it cures. */
  error?: string;
  /** What another session must show for it to be the same lesson, whatever the wording. */
  topic?: string;
  /** Seen once, it may be a slip. */
  mustRecur?: boolean;
  /** Whether the model saved it, or a teammate shared it, as a note for every session. */
  standing?: boolean;
}

export interface Learning extends Omit<Lesson, 'evidence'> {
  id: string;
  at: string;
  files: string[];
  /** For each file, a sample of its lines as hashes. */
  sketches?: string[][];
  /** The sessions that showed it, and the times that it was given outside a session. */
  confirmations: number;
  shared?: boolean;
}

/** In how many sessions a lesson must be seen before it is stored, and before the model is told a stored one. */
export function sessionsNeeded({ text, kind, origin, files = [], topic, mustRecur }: Omit<Lesson, 'evidence'>): number {
  if (origin !== 'evidence') return 1;
  if (kind === 'fix' && NO_CURE.test(text)) return Number.POSITIVE_INFINITY;
  if (mustRecur) return topic?.startsWith('variant ') ? 3 : 2;
  // An edit to the code stays in the repository, so the error that it cured is seldom met again.
  return kind === 'fix' && text.includes('changing ') && !files.every((file) => CONFIGURATION.test(file)) ? 2 : 1;
}

/** Older stores hold such fixes, which changed the code under test or lifted a safeguard. */
const NO_CURE = /(?:running|";) `(?:git (?:stash|checkout|switch|restore|reset)\b|sudo |[^`]* --(?:force|no-verify)\b)/;

const CONFIGURATION =
  /(?:^|[\\/])(?:\.[\w.-]+|\w*file)$|\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|env|mod)$|(?:requirements|constraints|CMakeLists)[\w-]*\.txt$|\.config\.\w+$/;

/** What a learning is about. The paths in a command that we quote belong to the occasion, unlike any that a person names. */
export function subjectOf({ text, origin, files }: Learning): string {
  const withoutPaths = (command: string): string => command.replace(/[^\s`]*\/[^\s`]*/g, '');
  const quotes = origin === 'user' ? /\(rejecting .*/s : /`[^`]*`/g;
  const isQuoting = origin === 'user' || origin === 'evidence';
  return `${isQuoting ? text.replace(quotes, withoutPaths) : text} ${files.join(' ')}`;
}

const SKETCH_SIZE = 12;

function lineHashes(root: string, path: string): string[] | undefined {
  const file = resolve(root, path);
  const stat = isInside(root, file) && existsSync(file) && statSync(file);
  if (!stat) return undefined;
  const lines = stat.isFile() && stat.size < 1 << 20 ? readFileSync(file, 'utf8').split('\n') : [];
  return [...new Set(lines.flatMap((line) => (/\w/.test(line) ? shortHash(line.trim()) : [])))];
}

export const sketchOf = (root: string, path: string): string[] =>
  lineHashes(root, path)?.sort().slice(0, SKETCH_SIZE) ?? [];

/** Whether one of its files is gone, or has kept under half of the sampled lines. */
export function isStale(root: string, { files, sketches }: Learning): boolean {
  return files.some((path, index) => {
    const now = lineHashes(root, path);
    const before = sketches?.[index] ?? [];
    return !now || before.filter((hash) => now.includes(hash)).length < before.length / 2;
  });
}

const SOURCES: Record<Origin, string> = {
  request: 'from the user',
  user: 'from the user',
  evidence: 'observed',
  model: 'model-written',
  repository: 'from the repository',
};

/** A dated note with its id, so that the model weighs it and the user can forget it. */
export function noteOf(root: string, learning: Learning): string {
  const { id, at, kind, origin, shared, text } = learning;
  const labels = [
    at.slice(0, 10),
    kind,
    SOURCES[origin],
    shared && 'shared',
    isStale(root, learning) && 'possibly stale',
  ];
  return `- [${id}, ${labels.filter(Boolean).join(', ')}] ${oneLine(text, MAX_LEARNING_CHARS)}`;
}
