/** Finds a name's definitions, callers or imports in a set of files. */
import { lstatSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { decode } from '../../files/encoding.cjs';
import { now } from '../../processes.ts';
import { plural } from '../../text.ts';
import { MAX_SOURCE_BYTES } from '../languages/index.ts';
import { firstLineOf } from './excerpts.ts';
import { type Parsed, parseSource } from './parse.ts';
import { symbolsOf } from './symbols.ts';
import { callLines, importsOf } from './usages.ts';

export type Intent = 'definition' | 'callers' | 'imports';

export interface Hit {
  intent: Intent;
  file: string;
  start: number;
  end: number;
  /** The signature, the calling line or the import. */
  text: string;
  /** The function or type that it lies in. */
  within?: string;
  /** A definition's lines. */
  body?: string[];
}

export interface Findings {
  hits: Hit[];
  /** Every line that holds the name as text, by file. */
  mentions: Map<string, { line: number; text: string }[]>;
}

/** Nothing if the time runs out. Symlinks are not followed, and binary files are skipped. */
export function searchName(
  root: string,
  files: string[],
  name: string,
  intents: Intent[],
  deadline = Infinity,
): Findings | undefined {
  const findings: Findings = { hits: [], mentions: new Map() };
  for (const file of files) {
    if (now() > deadline) return undefined;
    const bytes = readPlainFile(resolve(root, file));
    if (!bytes?.includes(name) || bytes.includes(0)) continue;
    const source = decode(bytes);
    const lines = source.split(/\r?\n/);
    findings.mentions.set(
      file,
      lines.flatMap((text, index) => (text.includes(name) ? { line: index + 1, text } : [])),
    );
    const parsed = bytes.length <= MAX_SOURCE_BYTES && parseSource(file, source);
    if (parsed)
      findings.hits.push(
        ...intents.flatMap((intent) => hitsIn(parsed, lines, name, intent).map((hit) => ({ intent, file, ...hit }))),
      );
  }
  return findings;
}

export function readPlainFile(file: string): Buffer | undefined {
  try {
    const stat = lstatSync(file);
    return stat.isFile() && stat.size < 64 << 20 ? readFileSync(file) : undefined;
  } catch {
    // Deleted or unreadable: grep would skip it too.
    return undefined;
  }
}

function hitsIn(parsed: Parsed, lines: string[], name: string, intent: Intent): Omit<Hit, 'intent' | 'file'>[] {
  if (intent === 'imports')
    return importsOf(parsed).filter(({ text }) => text.split(/[^\p{L}\p{N}_$]+/u).includes(name));
  const calls = intent === 'callers' ? callLines(parsed, name) : [];
  const symbols = intent === 'definition' || calls.length ? symbolsOf(parsed) : [];
  if (intent === 'definition') {
    const matching = symbols.filter((symbol) => symbol.name === name);
    return matching.map(({ start, end, signature, parent }) => ({
      start,
      end,
      text: signature,
      within: parent,
      body: lines.slice(start - 1, end),
    }));
  }
  return calls.map((line) => {
    const around = symbols.findLast(({ start, end, kind }) => kind !== 'value' && start <= line && line <= end);
    const within =
      around && `${around.parent ? `${around.parent}.` : ''}${around.name} (${around.start}-${around.end})`;
    return { start: line, end: line, text: lines[line - 1] ?? '', within };
  });
}

const TITLES: Record<Intent, string> = { definition: 'Definition', callers: 'Calls', imports: 'Imports' };

/** A definition of up to `bodyLines` is shown whole. Every mention that is not shown is counted under its file. */
export function renderFindings(name: string, { hits, mentions }: Findings, bodyLines: number): string {
  const rows: string[] = [];
  const shown = new Set<string>();
  const definitions = hits.filter(({ intent }) => intent === 'definition');
  let previous: Hit | undefined;
  for (const hit of [...definitions, ...hits.filter(({ intent }) => intent !== 'definition')]) {
    const { file, start, end, text, body } = hit;
    rows.push(...headingsAbove(hit, previous, name));
    previous = hit;
    const isWhole = body && body.length <= bodyLines && definitions.length <= 3;
    if (isWhole) rows.push(...body.map((line, index) => `${start + index}\t${line}`));
    else rows.push(`${start}\t${firstLineOf(text.trim(), 200)}`);
    const lastShown = body && !isWhole ? start : end;
    for (let line = start; line <= lastShown; line++) shown.add(`${file}:${line}`);
  }
  const others = [...mentions].flatMap(([file, lines]) => {
    const count = lines.filter(({ line }) => !shown.has(`${file}:${line}`)).length;
    return count ? `${file} (${count})` : [];
  });
  if (others.length)
    rows.push(`Other lines that hold "${name}", in ${plural(others.length, 'file')}: ${others.join(', ')}`);
  return rows.join('\n');
}

/** A title and a place are given only where they change. */
function headingsAbove(hit: Hit, previous: Hit | undefined, name: string): string[] {
  const place = placeOf(hit);
  if (previous?.intent !== hit.intent) return [`${TITLES[hit.intent]} of ${name}:`, place];
  return placeOf(previous) === place ? [] : [place];
}

function placeOf({ file, start, end, within, body }: Hit): string {
  const range = body ? `:${start}-${end}` : '';
  return within ? `${file}${range} in ${within}` : `${file}${range}`;
}
