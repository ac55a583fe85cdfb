#!/usr/bin/env -S npx tsx
/** Answers a search for a name's definition, callers or imports from the syntax tree. Any other search passes. */
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import type { Grep } from '../lib/features/grep/index.ts';
import type { Findings, Intent } from '../lib/features/syntax/index.ts';
import { asText, defineHook, deny, type Fields, now, once, shortHash } from '../lib/index.ts';

export default defineHook(import.meta, {
  tools: ['Grep', 'Bash'],
  options: {
    /** A search that takes longer is left to grep. */
    budgetMs: z._default(z.number(), 1500),
    /** A definition up to this long is shown whole. */
    bodyLines: z._default(z.number(), 40),
    /** A longer answer is not given. */
    maxChars: z._default(z.number(), 6000),
  },

  async PreToolUse({ tool_name, tool_input, agent_id = '', cwd }, { options, session, project }) {
    const deadline = now() + options.budgetMs;
    const grep = await grepIn(tool_name, tool_input);
    const question = grep && questionIn(grep.pattern);
    if (!grep || !question) return;
    const { name, intent } = question;
    if (asksForOtherLines(grep, intent)) return;

    const { filesSearchedBy } = await import('../lib/features/grep/index.ts');
    const { liesInProject, mightBeRestricted } = await import('../lib/features/permissions/index.ts');
    const from = resolve(project.root, cwd);
    const paths = grep.paths.map((path) => resolve(from, path));
    if (!paths.every((path) => liesInProject(project, path))) return;
    const key = shortHash(JSON.stringify([agent_id, grep.pattern, paths, grep.globs]));
    const answered = once(session, 'searches');
    const { renderFindings, searchName } = await import('../lib/features/syntax/index.ts');
    const files = await filesSearchedBy(grep, paths, project.root, from);
    const findings = files && searchName(project.root, files, name, shownFor(intent), deadline);
    if (answered.has(key)) {
      // A repeat is charged to our answer, so that `stats` shows the net saving.
      session.log('charge', {
        hook: 'smart-search-router',
        summary: name,
        chars: findings ? charsOfGrep(findings, grep) : 0,
      });
      return;
    }
    if (!findings?.hits.some((hit) => hit.intent === intent)) return;

    const bodyLines = intent === 'definition' ? Math.max(options.bodyLines, grep.after + 1) : 0;
    if (lacksLinesAfter(grep, findings, bodyLines)) return;
    const reason = `Answered from the syntax tree.\n${renderFindings(name, findings, bodyLines)}\nFor the plain text matches, repeat the same search.`;
    if (
      reason.length > options.maxChars ||
      (await mightBeRestricted(project, tool_name, [...findings.mentions.keys()], grep.programs))
    )
      return;
    const isFirstAnswer = answered.claim(key).length > 0;
    if (isFirstAnswer) return deny(reason, { avoided_chars: charsOfGrep(findings, grep) });
  },
});

async function grepIn(tool: string, input: Fields): Promise<Grep | undefined> {
  const command = asText(input.command);
  if (tool === 'Bash' && !/^\s*(?:e?grep|rg|git grep) /.test(command)) return undefined;
  const { grepOfCommand, grepOfTool } = await import('../lib/features/grep/index.ts');
  return tool === 'Grep' ? grepOfTool(input) : grepOfCommand(command);
}

const shownFor = (intent: Intent): Intent[] => (intent === 'callers' ? ['definition', 'callers'] : [intent]);

/** Lines around a match are given only as a definition's whole body. */
function asksForOtherLines({ before, after }: Grep, intent: Intent): boolean {
  return before > 0 || (after > 0 && intent !== 'definition');
}

/** Whether the search asks for the lines after a match, and the answer would not show every body whole. */
function lacksLinesAfter({ after }: Grep, { hits }: Findings, bodyLines: number): boolean {
  const showsBodies = hits.length <= 3 && hits.every(({ body = [] }) => body.length <= bodyLines);
  return after > 0 && !showsBodies;
}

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
function questionIn(pattern: string): { name: string; intent: Intent } | undefined {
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
function charsOfGrep({ mentions }: Findings, { pattern, after }: Grep): number {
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
