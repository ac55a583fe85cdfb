/** What a pattern asks about a name, and what grep would print for it. */
import type { Findings, Intent } from '../syntax/index.ts';
import type { Grep } from './request.ts';

const NAME = String.raw`([\p{L}_$][\p{L}\p{N}_$]+)`;
const MODIFIERS = '(?:(?:export|default|async|pub|public|private|protected|static|abstract|final) )*';
const KEYWORD = '(?:function|def|class|func|fn|interface|type|struct|enum|trait|module|record|const|let|var)';

/** They match a pattern whose regex syntax has been boiled down: `…` stands for "anything". */
const QUESTIONS: [Intent, string][] = [
  [
    'definition',
    String.raw`${MODIFIERS}(?:${KEYWORD}|\(${KEYWORD}(?:\|${KEYWORD})+\))[ …]+(?:\([^)]*\)[ …]*|self\.)?${NAME} ?[(=:<{]?`,
  ],
  ['definition', `${NAME} ?=(?: ?(?:async|function|\\())+`],
  [
    'imports',
    String.raw`(?:import|from|require\(?|use|using|#include)[ …]+(?:[{'"<] ?…?)?(?:[\w.]*[./])?${NAME}(?:[ …]*[}'">)]*[ …]*(?:import|from)?)`,
  ],
  ['imports', `from[ …]+(?:[\\w.]+ )?import[ …]+${NAME}`],
  ['callers', String.raw`(?:new |await |\w*\.|->|::)?${NAME} ?\(\)?`],
  ['callers', `new ${NAME}`],
];

/** The one name that every alternative of the pattern asks about. */
export function questionIn(pattern: string): { name: string; intent: Intent } | undefined {
  const plain = pattern
    .replace(/\\[b<>]|(?<![[\\])\^|\(\?:(?=.)/g, (token) => (token === '(?:' ? '(' : ''))
    .replace(/(?:\\s|\[\[:space:\]\]| )(?:\\?\+|\*)?/g, ' ')
    .replace(/\((?:export|default|async|pub|static) \)\?/g, '')
    .replace(/\.[*+]\??/g, '…')
    .replace(/\\([(){.$|])/g, '$1');
  const questions = plain.split(/\|(?![\w|]*\w\)[ …])/).map((alternative) => {
    const matches = QUESTIONS.map(([intent, source]) => ({
      intent,
      name: new RegExp(`^${source}$`, 'u').exec(alternative.trim())?.[1],
    }));
    return matches.find(({ name }) => name);
  });
  const [first] = questions;
  const agree = questions.every((question) => question?.name === first?.name && question?.intent === first?.intent);
  return first?.name && agree ? { name: first.name, intent: first.intent } : undefined;
}

/** An estimate of what the search itself prints: the lines that hold all the words of one of its alternatives. */
export function charsOfGrep({ mentions }: Findings, { pattern, after }: Grep): number {
  const alternatives = pattern
    .replace(/\\\w/g, ' ')
    .split('|')
    .map((each) => each.match(/\w+|\(/g) ?? []);
  const sizes = [...mentions].flatMap(([file, lines]) =>
    lines.flatMap(({ text }) =>
      alternatives.some((words) => words.every((word) => text.includes(word))) ? file.length + text.length + 6 : [],
    ),
  );
  return sizes.reduce((sum, size) => sum + size * (1 + after), 0);
}
