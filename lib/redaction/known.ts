/** The values that are known to be secret, wherever they appear: those of variables, and those that were masked before. */
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { SESSION_TOKEN_VARIABLE } from '../clients/environment.ts';
import { readState, updateCache } from '../files/state.ts';
import type { Project } from '../project.ts';
import {
  isLocation,
  isOrdinaryWord,
  isPlaceholder,
  isReference,
  isVariableName,
  kindOf,
  looksChosen,
  looksGenerated,
} from './appearance.ts';
import { type Lookup, type Variable, variablesInEnvFiles, variablesInEnvironment } from './env-files.ts';
import { type Fingerprint, fingerprintOf, MAX_LENGTH, MIN_LENGTH, searchFor } from './fingerprints.ts';
import { MASK, type Span } from './verdict.ts';

/** Older values are dropped beyond this, which keeps every event's cost the same. */
const MAX_VALUES = 200;
/** A value of this length needs no digit or symbol to be unusual. */
const LONG_PHRASE = 16;

interface Stored {
  salt: string;
  fingerprints: Fingerprint[];
}

interface Known {
  findProject?(): Project;
  lookup: Lookup;
  /** The values that this process has masked. */
  masked: string[];
  /** Read at first use, so that an event which stores no text pays nothing. */
  loaded?: { variables: Variable[]; findStored(text: string): Span[] };
}

/** A feature that is loaded late is a bundle of its own, with its own copy of this file. They share what is known. */
const shared = globalThis as { hooklineSecrets?: Known };
shared.hooklineSecrets ??= { lookup: 'search', masked: [] };
const known = shared.hooklineSecrets;

const storeOf = (project: Project): string => join(project.sharedCacheDir, 'secrets.json');

/** Names the project whose secrets `redact` masks. Until then it knows only those of the environment. */
export function useSecretsOf(findProject: () => Project, lookup: Lookup = 'search'): void {
  Object.assign(known, { findProject, lookup, loaded: undefined });
}

function load(): NonNullable<Known['loaded']> {
  const project = known.findProject?.();
  const variables = variablesInEnvironment().concat(project ? variablesInEnvFiles(project, known.lookup) : []);
  try {
    const stored = project && readState<Stored>(storeOf(project));
    if (stored) return { variables, findStored: searchFor(stored.fingerprints, stored.salt) };
  } catch {
    // `doctor` names a cache that cannot be read.
  }
  return { variables, findStored: () => [] };
}

export function findKnown(text: string): Span[] {
  if (text.length < MIN_LENGTH) return [];
  known.loaded ??= load();
  const spans = known.loaded.findStored(text);
  // A variable is judged only once its value appears, because compiling the patterns would slow every tool event.
  const present = known.loaded.variables.filter((variable) => text.includes(variable.value) && isSecret(variable));
  for (const value of [...present.map(({ value }) => value), ...known.masked]) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      spans.push({ start, end: start + value.length });
    }
  }
  return spans;
}

/** Notes a value that its label or its prefix gave away. A label can mislead, so a variable's name is not noted. */
export function noteMasked(value: string): void {
  if (!known.findProject || value.length > MAX_LENGTH || known.masked.includes(value)) return;
  if (isDistinctive(value) && !isVariableName(value)) known.masked = [...known.masked, value].slice(-MAX_VALUES);
}

/** It is replaced by another list whenever a value is noted. */
export const maskedValues = (): readonly string[] => known.masked;

function isSecret({ name, value }: Variable): boolean {
  const kind = kindOf(name);
  if (!kind || (kind === 'vague' && !looksGenerated(value))) return false;
  return isDistinctive(value) && !(isAbsolute(value) && existsSync(value));
}

/** Masking `postgres` or `password123` everywhere would ruin ordinary text, and would show what the password is. */
function isDistinctive(value: string): boolean {
  if (value.length < MIN_LENGTH || value.includes(MASK) || MASK.includes(value)) return false;
  if (isPlaceholder(value) || isReference(value, "'") || isLocation(value)) return false;
  const stem = value.replace(/(?:1|12|123|1234|12345|123456|12345678|123456789)?!?$/, '');
  if (stem === '' || isOrdinaryWord(stem, { byEnding: false })) return false;
  return looksChosen(value) || value.length >= LONG_PHRASE;
}

/** Stores the hashes for later events. Those of variables are stored too, since a session may be archived without them. */
export function saveKnown(): void {
  const { findProject, lookup, masked, loaded } = known;
  if (!findProject || !loaded) return;
  const isStored = (value: string): boolean =>
    loaded.findStored(value).some(({ start, end }) => end - start === value.length);
  // The client makes a new messaging token for each session, and those would crowd out the other values.
  const lasting = lookup === 'saved' ? [] : loaded.variables.filter(({ name }) => name !== SESSION_TOKEN_VARIABLE);
  const secrets = new Set([...masked, ...lasting.filter(isSecret).map(({ value }) => value)]);
  const values = [...secrets].filter((value) => value.length <= MAX_LENGTH && !isStored(value));
  if (values.length === 0) return;
  const add = (stored: Stored | undefined): Stored => {
    const { salt = randomBytes(16).toString('hex'), fingerprints = [] } = stored ?? {};
    const added = values.map((value) => fingerprintOf(value, salt));
    return { salt, fingerprints: [...fingerprints, ...added].slice(-MAX_VALUES) };
  };
  try {
    updateCache(storeOf(findProject()), add);
  } catch {
    // `doctor` names a cache that cannot be written.
  }
}
