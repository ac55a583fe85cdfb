/** The variables that may hold a secret, in the environment and in the env files that git ignores. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { unescape as percentDecoded } from 'node:querystring';
import { CONFIG_FOLDER } from '../clients/claude-code/paths.cjs';
import { findCheckout } from '../files/folders.cjs';
import { readState, saveCache } from '../files/state.ts';
import { readText } from '../files/text-file.ts';
import { entriesOf, gitSync } from '../git.ts';
import type { Project } from '../project.ts';
import { hasAny, NAME_CLUES } from './appearance.ts';
import { MIN_LENGTH } from './fingerprints.ts';

export interface Variable {
  name: string;
  value: string;
}

interface Listing {
  /** The root, and which of the usual env files it has. A change here calls for a new search. */
  atTop: string;
  ignored: string[];
}

/** How the env files are found: by a search, by a search whose result is saved, or from the saved result. */
export type Lookup = 'search' | 'search-and-save' | 'saved';

export function variablesInEnvFiles({ root, main, cacheDir }: Project, lookup: Lookup): Variable[] {
  const file = join(cacheDir, 'env-files.json');
  const atTop = [root, ...['.env', '.env.local'].filter((name) => existsSync(join(root, name)))].join();
  const saved = savedListing(file);
  if (lookup === 'saved' && saved?.atTop === atTop) return saved.ignored.flatMap(variablesInFile);

  // A linked worktree has no ignored files of its own at first, and its programs often use those of the main checkout.
  const ignored = [...new Set([root, main])].flatMap((top) => ignoredAmong(top, findEnvFiles(top)));
  const hasChanged = saved?.atTop !== atTop || String(saved.ignored) !== String(ignored);
  if (hasChanged && lookup !== 'search') saveCache(file, { atTop, ignored });
  return ignored.flatMap(variablesInFile);
}

function savedListing(file: string): Listing | undefined {
  try {
    const saved = readState<Listing>(file);
    return Array.isArray(saved?.ignored) ? saved : undefined;
  } catch {
    return undefined;
  }
}

/** `.env`, `.env.local`, `prod.env`, `.envrc`, and the `.dev.vars` of Cloudflare. */
function isEnvFile(name: string): boolean {
  const isNamedSo = name.startsWith('.env') || name.endsWith('.env') || name === '.dev.vars';
  return isNamedSo && !hasAny(name, ['example', 'sample', 'template']);
}

const SKIPPED_FOLDERS = ['.git', CONFIG_FOLDER, 'node_modules', 'vendor', 'target', '.venv', 'venv', '__pycache__'];
/** The search is breadth-first, so in a very large project it misses only the deepest folders. */
const MAX_ENTRIES = 20_000;

/** Paths from `root`. Outside a repository `root` may be a home folder, so its subfolders are not searched. */
function findEnvFiles(root: string): string[] {
  const isRepository = Boolean(findCheckout(root));
  const folders = [''];
  const found: string[] = [];
  let seen = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(join(root, folder))) {
      if (!entry.isDirectory() && isEnvFile(entry.name)) found.push(folder + entry.name);
      if (entry.isDirectory() && !SKIPPED_FOLDERS.includes(entry.name)) folders.push(`${folder}${entry.name}/`);
      seen++;
    }
    if (!isRepository || seen > MAX_ENTRIES) break;
  }
  return found;
}

/** Gives absolute paths. If git cannot say, every file counts as ignored. */
function ignoredAmong(root: string, paths: string[]): string[] {
  if (paths.length === 0) return [];
  const flags = ['-z', '--cached', '--others', '--exclude-standard'];
  const visible = gitSync(root, ['--literal-pathspecs', 'ls-files', ...flags, '--', ...paths])?.split('\0');
  return paths.filter((path) => !visible?.includes(path)).map((path) => join(root, path));
}

/** The value is in one of three kinds of quotes, or reaches to a comment or the end of the line. */
const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*?)(?:[ \t]#.*)?$)/gm;

function variablesInFile(file: string): Variable[] {
  try {
    return [...(readText(file) ?? '').matchAll(ASSIGNMENT)].flatMap((match) => {
      const inDoubleQuotes = match[2]?.replace(/\\(["\\$`])/g, '$1');
      return candidate(match[1] ?? '', (inDoubleQuotes ?? match[3] ?? match[4] ?? match[5] ?? '').trim());
    });
  } catch {
    // It is unreadable, or is a named pipe, which a password manager serves and which would block.
    return [];
  }
}

export function variablesInEnvironment(): Variable[] {
  const names = Object.keys(process.env).filter((name) => name !== 'PWD' && name !== 'OLDPWD');
  return names.flatMap((name) => candidate(name, process.env[name] ?? ''));
}

/** The password in a URL counts whatever the variable is called. */
function candidate(name: string, value: string): Variable[] {
  if (value.length < MIN_LENGTH) return [];
  const urlPassword = value.includes('@') && /^[\w+:]+:\/\/[^\s/:]*:([^\s/]+)@/.exec(value)?.[1];
  if (urlPassword) return [urlPassword, percentDecoded(urlPassword)].map((value) => ({ name: 'password', value }));
  return hasAny(name.toLowerCase(), NAME_CLUES) ? [{ name, value }] : [];
}
