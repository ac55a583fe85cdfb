/** Finds the dependencies that a task's text states. */
import type { Need } from './entry.ts';
import { isGroupNoun, isId, plainLine } from './labels.ts';

const LABEL = /\b(dependsOn\b|depends(?:[ _-]on)?:|(?<=\()depends on\b|dependenc(?:ies|y):|blocked[ _-]?by:)[:=\s_]*/i;
const WORD = /[\p{L}\d](?:[\p{L}\w.-]*[\p{L}\d])?|[,&+–]|\.\./gu;
/** A bare number names a task only after one of these, and not in "React 18". */
const BEFORE_NUMBER = /^(?:|[,&+–]|\.\.|and|or|to|through|after|tasks?|steps?|story|stories)$/i;
const RANGE = /^(?:–|\.\.|to|through)$/;
const FILLER = /^(?:[,&+–]|\.\.|and|to|through|tasks?|steps?|story|stories)$/i;

/** `place` is where the text starts, which "all previous tasks" refers to. */
export function needsIn(lines: string[], place: number): Need[] {
  const plain = lines.map(plainLine);
  const index = plain.findIndex((line) => LABEL.test(line));
  const label = LABEL.exec(plain[index] ?? '');
  if (!label) return [];
  const rest = label.input.slice(label.index + label[0].length);
  const lists = rest ? [rest] : bulletsBelow(lines, index);
  if (/^all (?:previous|prior|earlier|above)/i.test(lists[0] ?? '')) return [{ kind: 'earlier', than: place }];
  // Nobody writes `dependsOn` in a sentence, so there every word has to be a task.
  const mayBeProse = !/^depends[_-]?on/i.test(label[1] ?? '');
  return lists.flatMap((list) => needsInList(list, mayBeProse));
}

function bulletsBelow(lines: string[], index: number): string[] {
  const depthOf = (line = ''): number => line.search(/(?<=^\s*)[-*+] (?!\[.\])/);
  const labelDepth = /^\s*[-*+] /.test(lines[index] ?? '') ? (lines[index] ?? '').search(/\S/) : -1;
  const bullets: string[] = [];
  for (const line of lines.slice(index + 1)) {
    if (depthOf(line.slice(0, 40)) <= labelDepth) break;
    bullets.push(plainLine(line.trim().slice(2)));
  }
  return bullets;
}

function needsInList(text: string, mayBeProse: boolean): Need[] {
  const [list = ''] = text.replace(/\([^()]*\)/g, '').split(/[();|]|\. | [-—] [a-z]|\b[a-z]{1,20}:/i, 1);
  if (/^\W*(?:none|nothing|no|n\/a)\b/i.test(list)) return [];
  // In `T1-T4` and `1.1-1.3` the hyphen is a range. In `API-1` it is not.
  const words = list.replace(/\b(T?\d[\d.]{0,9}) ?- ?(?=T?\d)/g, rangeUnlessId).match(WORD) ?? [];
  const needs: Need[] = [];
  for (const [index, word] of words.entries()) {
    const before = words[index - 1] ?? '';
    const name = nameAt(word, before);
    if (!name) continue;
    const previous = needs.at(-1);
    const endsRange =
      RANGE.test(before) && previous?.kind === 'name' && isReference(previous.name) && isReference(name);
    if (endsRange) needs[needs.length - 1] = { kind: 'range', first: previous.name, last: name };
    else needs.push({ kind: 'name', name, mayBeProse: mayBeProse && !isReference(name) });
  }
  return needs;
}

function nameAt(word: string, before: string): string | undefined {
  if (FILLER.test(word) || isGroupNoun(word)) return undefined;
  if (isGroupNoun(before)) return `${before} ${word}`;
  return /^\d/.test(word) && !BEFORE_NUMBER.test(before) ? undefined : word;
}

const isReference = (name: string): boolean => isId(name) || /^\d+$/.test(name);

function rangeUnlessId(whole: string, first: string, at: number, list: string): string {
  return list[at - 1] === '-' ? whole : `${first} – `;
}
