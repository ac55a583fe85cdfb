#!/usr/bin/env -S npx tsx
/** Suggests up to two skills or agents that fit the prompt, once each. */
import { join } from 'node:path';
import {
  asFields,
  asList,
  asText,
  context,
  defineHook,
  errorMessage,
  once,
  type Project,
  readJsonc,
  TimeoutError,
  withinSync,
} from 'hookline';
import { planInPrompt } from 'hookline/client';
import { catalogOf, scoresOf } from 'hookline/skills';
import { typedText } from 'hookline/transcript';
import { requestIn } from 'hookline/words';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  options: {
    maxHints: z._default(z.number(), 2),
    /** Raise it for fewer hints. In a short prompt, a word that only one skill has is worth about 1. */
    minScore: z._default(z.number(), 1.45),
  },

  async UserPromptSubmit({ prompt }, { session, project, options }) {
    const typed = typedText(prompt);
    // The client sends an approved plan as a prompt.
    if (!typed || planInPrompt(typed)) return;
    // With a slash command, the user has made their choice.
    if (/^\/[\w:-]+(\s|$)/.test(typed)) return;

    const request = requestIn(typed);
    const catalog = catalogOf(session);
    const scores = scoresOf(catalog, request);
    const best = Math.max(...scores);
    const described = catalog
      .map((entry, index) => ({ ...entry, score: scores[index] ?? 0 }))
      .filter(({ score }) => best >= options.minScore && score >= best / 2)
      .sort((a, b) => b.score - a.score);
    const byRules = matchingRules(project, request).flatMap((rule) =>
      catalog.filter(({ name, type }) => name === rule.name && type === rule.type),
    );
    if (byRules.length + described.length === 0) return;

    const { openGate } = await import('hookline/permissions');
    const denies = await openGate(project);
    const hints = [...(denies('Read', RULES_FILE) ? [] : byRules), ...described]
      .filter(
        ({ name, type, file }) =>
          !denies(type === 'skill' ? 'Skill' : 'Agent', name) && !(file && denies('Read', file)),
      )
      .map(({ name, type }) => `the ${name} ${type}`);
    const fresh = once(session, 'skills').claim(...[...new Set(hints)].slice(0, options.maxHints));
    if (fresh.length) return context(`This request may fit ${fresh.join(' or ')}. Use it only if it does.`);
  },

  advise({ project }) {
    try {
      // These make most patterns that backtrack without end do so.
      const probe = ['a', 'a ', '1', 'x'].map((unit) => `${unit.repeat(2000 / unit.length)}!`);
      return readRules(project).flatMap(({ name, patterns }) =>
        patterns.flatMap((pattern) => {
          const fault = tryPattern(pattern, probe).fault;
          return fault ? `skill-rules.json: the pattern "${pattern}" of ${name} ${fault}, and is skipped.` : [];
        }),
      );
    } catch (error) {
      return [errorMessage(error)];
    }
  },
});

interface Rule {
  name: string;
  type: 'skill' | 'agent';
  rank: number;
  keywords: string[];
  patterns: string[];
}

const RULES_FILE = '.claude/skills/skill-rules.json';
const PATTERN_MS = 100;
const PRIORITIES = ['low', 'medium', 'high', 'critical'];

function readRules({ root }: Project): Rule[] {
  const file = readJsonc(join(root, RULES_FILE));
  return (['skill', 'agent'] as const).flatMap((type) =>
    Object.entries(asFields(file?.[`${type}s`])).map(([name, rule]) => {
      const { keywords, intentPatterns } = asFields(asFields(rule).promptTriggers);
      const texts = (list: unknown): string[] => asList(list).map(asText).filter(Boolean);
      return {
        name,
        type,
        rank: PRIORITIES.indexOf(asText(asFields(rule).priority)),
        keywords: texts(keywords),
        patterns: texts(intentPatterns),
      };
    }),
  );
}

/** The rules with the most triggers in the prompt come first, then those of higher priority. */
function matchingRules(project: Project, prompt: string): Rule[] {
  const rules = readRules(project);
  const matching = matchingPatterns(
    rules.flatMap(({ patterns }) => patterns),
    prompt,
  );
  const lower = prompt.toLowerCase();
  const countOf = ({ keywords, patterns }: Rule): number =>
    keywords.filter((keyword) => hasWord(lower, keyword.toLowerCase())).length +
    patterns.filter((pattern) => matching.includes(pattern)).length;
  const counted = rules.map((rule) => ({ ...rule, count: countOf(rule) })).filter(({ count }) => count > 0);
  return counted.sort((a, b) => b.count - a.count || b.rank - a.rank);
}

/** Only scripts that put spaces between words have word boundaries to respect. */
function hasWord(text: string, word: string): boolean {
  const joins = (pair: string): boolean => /^[\w\u00c0-\u052f]{2}$/.test(pair);
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    const end = at + word.length;
    if (!joins(text.slice(at - 1, at + 1)) && !joins(text.slice(end - 1, end + 1))) return true;
  }
  return false;
}

function tryPattern(pattern: string, texts: string[]): { matches?: boolean; fault?: string } {
  try {
    const regex = new RegExp(pattern, 'i');
    return { matches: withinSync(PATTERN_MS * texts.length, () => texts.some((text) => regex.test(text))) };
  } catch (error) {
    return { fault: error instanceof TimeoutError ? 'is too slow' : 'is not a valid regex' };
  }
}

function matchingPatterns(patterns: string[], prompt: string): string[] {
  if (patterns.length === 0) return [];
  try {
    // A watchdog is slow to start, so one covers them all unless a pattern fails.
    return withinSync(PATTERN_MS, () => patterns.filter((pattern) => new RegExp(pattern, 'i').test(prompt)));
  } catch {
    return patterns.filter((pattern) => tryPattern(pattern, [prompt]).matches);
  }
}
