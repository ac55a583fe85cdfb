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
  readState,
  saveCache,
  TimeoutError,
  withinSync,
} from 'hookline';
import { planInPrompt } from 'hookline/client';
import { catalogOf, listedSkills, scoresOf } from 'hookline/skills';
import { typedText } from 'hookline/transcript';
import { requestIn } from 'hookline/words';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  options: {
    maxHints: z._default(z.number(), 2),
    /** Raise it for fewer hints. In a short prompt, a word that only one skill has is worth about 1. */
    minScore: z._default(z.number(), 1.05),
  },

  async UserPromptSubmit({ prompt }, { session, project, options }) {
    const typed = typedText(prompt);
    // The client sends an approved plan as a prompt.
    if (!typed || planInPrompt(typed)) return;
    const catalog = await catalogOf(project);
    const [firstWord] = typed.split(/\s/, 1);
    // The user has made their choice.
    if (catalog.some(({ name }) => firstWord === `/${name}`)) return;

    const request = requestIn(typed);
    const usable = catalog.filter(({ invocable }) => invocable);
    const scores = scoresOf(usable, request);
    const best = Math.max(...scores);
    const described = usable
      .map(({ name, type }, index) => ({ name, type, score: scores[index] ?? 0 }))
      .filter(({ score }) => best >= options.minScore && score >= best / 2)
      .sort((a, b) => b.score - a.score);

    const byRules = matchingRules(project, request);
    if (byRules.length + described.length === 0) return;

    const { openGate } = await import('hookline/permissions');
    const denies = await openGate(project);
    const isOffLimits = (name: string, type: string): boolean => {
      const entry = catalog.find((each) => each.name === name && each.type === type);
      if (denies(type === 'skill' ? 'Skill' : 'Agent', name) || (entry && denies('Read', entry.file))) return true;
      if (entry?.awaitsPaths && !listedSkills(session.transcriptPath).includes(name)) return true;
      return entry?.invocable === false;
    };
    const hints = [...(denies('Read', RULES_FILE) ? [] : byRules), ...described]
      .filter(({ name, type }) => !isOffLimits(name, type))
      .map(({ name, type }) => `the ${name} ${type}`);
    const fresh = once(session, 'skills').claim(...[...new Set(hints)].slice(0, options.maxHints));
    if (fresh.length) return context(`This request may fit ${fresh.join(' or ')}. Use it only if it does.`);
  },

  advise({ project }) {
    try {
      const slow = slowPatterns(project);
      const probes = ['a', 'a ', '1', 'x'].map((unit) => `${unit.repeat(2000 / unit.length)}!`);
      const faultOf = (pattern: string): string | undefined => {
        try {
          const regex = new RegExp(pattern, 'i');
          withinSync(PATTERN_MS * probes.length, () => probes.map((probe) => regex.test(probe)));
          return slow.includes(pattern) ? 'is too slow' : undefined;
        } catch (error) {
          return error instanceof TimeoutError ? 'is too slow' : 'is not a valid regex';
        }
      };
      return readRules(project).flatMap(({ name, patterns }) =>
        patterns.flatMap((pattern) =>
          [faultOf(pattern) ?? []]
            .flat()
            .map((fault) => `skill-rules.json: the pattern "${pattern}" of ${name} ${fault}, and is skipped.`),
        ),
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
const slowFile = (project: Project): string => join(project.cacheDir, 'slow-patterns.json');
const slowPatterns = (project: Project): string[] =>
  readState<{ patterns?: string[] }>(slowFile(project))?.patterns ?? [];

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
    project,
    rules.flatMap(({ patterns }) => patterns),
    prompt,
  );
  const lower = prompt.toLowerCase();
  const countOf = ({ keywords, patterns }: Rule): number =>
    keywords.filter((keyword) => hasWord(lower, keyword.toLowerCase())).length +
    patterns.filter((pattern) => matching.has(pattern)).length;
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

/** One watchdog covers them all. A pattern that trips it with no other before it is slow, and is skipped from then on. */
function matchingPatterns(project: Project, all: string[], prompt: string): Set<string> {
  const slow = all.length ? slowPatterns(project) : [];
  const queue = all.filter((pattern) => !slow.includes(pattern));
  const matching = new Set<string>();
  while (queue.length > 0) {
    const before = queue.length;
    try {
      withinSync(PATTERN_MS, () => {
        for (; queue[0] !== undefined; queue.shift())
          if (new RegExp(queue[0], 'i').test(prompt)) matching.add(queue[0]);
      });
    } catch (error) {
      if (error instanceof TimeoutError && queue.length < before) continue;
      const pattern = queue.shift() ?? '';
      if (error instanceof TimeoutError)
        saveCache(slowFile(project), { patterns: [...slowPatterns(project), pattern] });
    }
  }
  return matching;
}
