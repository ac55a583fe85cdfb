/** Finds the dependencies that a Markdown task's text states. */
import { plainText } from '../../markdown/index.ts';
import type { Need } from './entry.ts';
import { isGroupNoun } from './labels.ts';

const LABEL =
  /\b(dependsOn\b|(?<=\()depends on\b|(?:depends(?:[ _-]on)?|dependenc(?:ies|y)|blocked[ _-]?by)(?::|(?<=\|[^|]{0,20})(?=\s*\|)))[:=\s_]*/i;
const WORD = /[\p{L}\d](?:[\p{L}\w.-]*[\p{L}\d])?|[,&+–]|\.\./gu;
const RANGE = /^(?:–|\.\.|to|through)$/;
/** A bare number names a task only after one of these, and not in "React 18". */
const JOINER = /^(?:|[,&+–]|\.\.|and|or|to|through|after|tasks?|steps?|story|stories)$/i;
const REFERENCE = /^(?:[A-Z][\w-]*?)?\d[\d.]*[a-z]?$/;

/** `place` is where the text starts, which "all previous tasks" refers to. */
export function needsIn(lines: string[], place: number): Need[] {
  const plain = lines.map(plainText);
  const index = plain.findIndex((line) => LABEL.test(line));
  const label = LABEL.exec(plain[index] ?? '');
  if (!label) return [];
  const rest = label.input.slice(label.index + label[0].length);
  const list = rest.startsWith('|') ? cellFor(plain, index, label.index) : rest;
  const lists = rest ? [list] : bulletsBelow(lines, index);
  if (/^all (?:previous|prior|earlier|above)/i.test(lists[0] ?? '')) return [{ before: place }];
  // Nobody writes `dependsOn` in a sentence, so there every word has to be a task.
  return lists.flatMap((each) => needsInList(each, !/^depends[_-]?on/i.test(label[0])));
}

/** The cell to the right of the label, or below it in a table of one row. */
function cellFor(lines: string[], index: number, at: number): string {
  const [line = '', rule = '', row = '', next = ''] = lines.slice(index, index + 4);
  const column = line.slice(0, at).split('|').length - 1;
  const isHeader = /^[|:][ |:-]*$/.test(rule) && row.startsWith('|') && !next.startsWith('|');
  return (isHeader ? row.split('|')[column] : line.split('|')[column + 1])?.trim() ?? '';
}

function bulletsBelow(lines: string[], index: number): string[] {
  const depthOf = (line = ''): number => /^(\s*)[-*+] (?!\[.\])/.exec(line)?.[1]?.length ?? -1;
  const below = lines.slice(index + 1);
  const end = below.findIndex((line) => depthOf(line) <= depthOf(lines[index]));
  return below.slice(0, end < 0 ? undefined : end).map((line) => plainText(line.trim().slice(2)));
}

function needsInList(text: string, mayBeProse: boolean): Need[] {
  const [list = ''] = text.replace(/\([^()]*\)/g, '').split(/[();|]|\. | [-—] [a-z]|\b[a-z]{1,20}:/i, 1);
  if (/^\W*(?:none|nothing|no|n\/a)\b/i.test(list)) return [];
  // In `T1-T4` and `1.1-1.3` the hyphen is a range. In `API-1` it is not.
  const words = list.replace(/(?<![\w.-])(T?\d[\d.]{0,9}) ?- ?(?=T?\d)/g, '$1 – ').match(WORD) ?? [];
  const needs: Extract<Need, { name: string }>[] = [];
  for (const [index, word] of words.entries()) {
    const [before = '', previous] = [words[index - 1], needs.at(-1)];
    const isReference = REFERENCE.test(word);
    if (isGroupNoun(before)) needs.push({ name: `${before} ${word}`, mayBeProse: !isReference });
    else if (JOINER.test(word) || isGroupNoun(word) || (/^\d/.test(word) && !JOINER.test(before))) continue;
    else if (RANGE.test(before) && isReference && previous && REFERENCE.test(previous.name)) previous.last = word;
    else needs.push({ name: word, mayBeProse: mayBeProse && !isReference });
  }
  return needs;
}
