/** Has changes reviewed for weakened tests and checks, and for tests that were added. */
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { oneLine } from '../../../text.ts';
import { openGate } from '../../permissions/index.ts';
import { type Change, contentOf, type Place } from '../../snapshots/index.ts';
import { isWorthReading, reviewChanges } from '../../tampering/index.ts';
import { checksFor, type Site, taskAt } from './site.ts';

export interface Findings {
  /** The suspect lines, quoted. */
  tampering?: string;
  testsAdded: number;
  /** False if a file that matters could not be read. */
  isComplete: boolean;
}

const MAX_FILES = 500;
const MAX_QUOTES = 8;
const MAX_FILE_BYTES = 8 << 20;

export async function review(site: Site, place: Place, id: string, changes: Change[]): Promise<Findings> {
  const checks = checksFor(site, id);
  const relevant = changes.filter(({ path }) => isWorthReading(path, checks));
  // Only a file that was there before can have been weakened.
  const readable = [
    ...relevant.filter(({ before }) => before),
    ...relevant.filter(({ before, after }) => !before && after),
  ];
  const texts = [];
  for (const change of readable.slice(0, MAX_FILES)) {
    const [before, after] = await Promise.all([contentOf(place, change, 'before'), contentOf(place, change, 'after')]);
    texts.push({ path: change.path, before, after });
  }

  // The stored text, because a worker could write its own permission into the list.
  const { title, details } = taskAt(site.run, id);
  const read = (path: string): string | undefined => textAt(join(place.root, path));
  const { suspicions, testsAdded } = reviewChanges(texts, { text: `${title}\n${details}`, checks }, read);
  const ruleAgainst = await openGate(site.session.project);
  const quotes = suspicions.slice(0, MAX_QUOTES).map(({ kind, path, line, quote }) => {
    const where = `${path}${line ? `:${line}` : ''} (${kind})`;
    return ruleAgainst('Read', path) ? where : `${where}: ${oneLine(quote, 160)}`;
  });
  if (suspicions.length > MAX_QUOTES) quotes.push(`and ${suspicions.length - MAX_QUOTES} more`);
  return { tampering: quotes.join('\n') || undefined, testsAdded, isComplete: texts.length === relevant.length };
}

function textAt(file: string): string | undefined {
  try {
    const stat = statSync(file);
    return stat.isFile() && stat.size <= MAX_FILE_BYTES ? readFileSync(file, 'utf8') : undefined;
  } catch {
    // The review asks for files that may not exist.
    return undefined;
  }
}
