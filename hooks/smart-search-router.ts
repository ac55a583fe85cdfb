#!/usr/bin/env -S npx tsx
/** Adds to a search for a name the line range of its definition, or the functions around the matches. */
import { resolve } from 'node:path';
import {
  type Answer,
  asFields,
  asText,
  context,
  defineHook,
  deny,
  type EventOf,
  type HookContext,
  now,
  once,
  type Project,
  replaceOutput,
  shortHash,
} from 'hookline';
import type { Place, Shown } from 'hookline/grep';
import type { Findings, Intent } from 'hookline/syntax';
import * as z from 'zod/mini';

type Context = HookContext<{ mode: string; budgetMs: number; bodyLines: number; maxChars: number }>;

type Call = EventOf<'PreToolUse' | 'PostToolUse'> & { tool_response?: unknown };

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: ['Grep', 'Bash'],
  wiring: ({ mode }) => ({ PreToolUse: mode === 'deny' ? ['Grep', 'Bash'] : [] }),
  options: {
    /** `deny` refuses the search, with the answer as the reason. Run `hookline enable` on this script after a change. */
    mode: z._default(z.enum(['after', 'deny']), 'after'),
    /** A search that takes longer is left to grep. */
    budgetMs: z._default(z.number(), 1500),
    /** In `deny` mode, a definition up to this long is shown whole. */
    bodyLines: z._default(z.number(), 40),
    /** A longer answer is not given. */
    maxChars: z._default(z.number(), 6000),
  },

  PreToolUse: (call, hook) => (isSearch(call) ? answerInstead(call, hook) : undefined),
  PostToolUse: (call, hook) => (isSearch(call) && hook.options.mode === 'after' ? addToResult(call, hook) : undefined),
});

/** These are slow to load, and most calls never need them. */
const searches = () => import('hookline/grep');
const permissions = () => import('hookline/permissions');

function isSearch({ tool_name, tool_input }: Call): boolean {
  const command = asText(tool_input.command);
  return tool_name === 'Grep' || command.includes('grep ') || command.includes('rg ');
}

const keyOf = ({ agent_id, cwd, tool_input: { description, ...input } }: Call): string =>
  shortHash(JSON.stringify([agent_id, cwd, input]));

async function addToResult(call: Call, hook: Context): Promise<Answer | undefined> {
  const { tool_name, tool_input } = call;
  const response = asFields(call.tool_response);
  const field = tool_name === 'Grep' ? 'content' : 'stdout';
  const output = asText(response[field]);
  // The Grep tool lists files unless it is told otherwise, so there the pattern has to say that it seeks a definition.
  const isListing = tool_name === 'Grep' && !tool_input.output_mode && response.mode === 'files_with_matches';
  const asked = asText(tool_input.pattern ?? tool_input.command);
  const code = isListing ? asked.replace(/\\s[+*]?/g, ' ') : output;
  if (response.persistedOutputPath || namesOfCode(asked, code).length === 0) return;
  if (once(hook.session, 'searched').has(keyOf(call))) return;

  const { describePlaces, shownByCommand, shownByTool } = await searches();
  const cwd = resolve(hook.project.root, call.cwd);
  const shown = tool_name === 'Grep' ? shownByTool(tool_input, response, cwd) : shownByCommand(asked, output, cwd);
  const places = shown ? await placesOf(shown, namesOfCode(shown.pattern, code), hook) : [];
  // A definition of one line has been shown whole.
  const news = places.filter(({ symbol, isDefinition }) => isListing || !isDefinition || symbol.end > symbol.start);
  if (!shown || news.length === 0) return;

  const note = `From the syntax tree:\n${describePlaces(news)}`;
  if (note.length > hook.options.maxChars || once(hook.session, 'searched').claim(keyOf(call)).length === 0) return;
  const details = { summary: shown.pattern, chars: note.length, avoided_chars: 0 };
  if (isListing) return context(note, details);
  return replaceOutput({ ...response, [field]: `${output.trimEnd()}\n\n${note}` }, details);
}

const KEYWORDS = 'function def class func fn interface type struct enum trait module record const let var new'.split(
  ' ',
);

/** The words of a pattern that `text` calls or defines. A search for any other word is one for plain text. */
function namesOfCode(pattern: string, text: string): string[] {
  if (!text) return [];
  const words = new Set(pattern.replace(/\\\w/g, ' ').match(/[\w$\u00c0-\u1fff]{3,}/g));
  const isCode = (word: string): boolean =>
    text.includes(`${word}(`) || KEYWORDS.some((keyword) => text.includes(`${keyword} ${word}`));
  return [...words].filter((word) => !KEYWORDS.includes(word) && isCode(word));
}

/** A shell's grep can show a line of a file that a rule keeps from Read. The names in that file stay unseen. */
async function placesOf({ files, folder }: Shown, names: string[], { options, project }: Context): Promise<Place[]> {
  const deadline = now() + options.budgetMs;
  const { placesIn } = await searches();
  const denies = await (await permissions()).openGate(project);
  const places: Place[] = [];
  for (const [path, rows] of names.length ? files : []) {
    if (now() > deadline) return [];
    const file = resolve(folder, path);
    const found = placesIn(file, path, rows, names);
    if (found.length > 0 && !denies('Read', file)) places.push(...found);
  }
  return places;
}

async function answerInstead(call: Call, { options, session, project }: Context): Promise<Answer | undefined> {
  const { tool_name, tool_input, agent_id = '' } = call;
  const deadline = now() + options.budgetMs;
  const { charsOfGrep, filesSearchedAt, questionOfCommand, questionOfTool } = await searches();
  const question = tool_name === 'Grep' ? questionOfTool(tool_input) : questionOfCommand(asText(tool_input.command));
  if (!question) return;
  const { name, intent } = question;

  const { liesInProject } = await permissions();
  const paths = question.paths.map((path) => resolve(project.root, call.cwd, path));
  if (!paths.every((path) => liesInProject(project, path))) return;
  const key = shortHash(JSON.stringify([agent_id, question.pattern, paths]));
  const answered = once(session, 'searches');
  const { renderFindings, searchName } = await import('hookline/syntax');
  const files = await filesSearchedAt(paths, project.root);
  const findings = files && searchName(project.root, files, name, shownFor(intent), deadline);
  const chars = findings ? charsOfGrep(findings, question) : 0;
  if (answered.has(key)) {
    // The repeat asks for the plain matches. It is charged to our answer, so that `stats` shows the net saving.
    once(session, 'searched').claim(keyOf(call));
    session.log('charge', { hook: 'smart-search-router', summary: name, chars });
    return;
  }
  if (!findings?.hits.some((hit) => hit.intent === intent)) return;

  const bodyLines = intent === 'definition' ? options.bodyLines : 0;
  const reason = `Answered from the syntax tree.\n${renderFindings(name, findings, bodyLines)}\nFor the plain text matches, repeat the same search.`;
  if (reason.length > options.maxChars || (await isDenied(call, findings, project))) return;
  if (answered.claim(key).length > 0) return deny(reason, { avoided_chars: chars });
}

/** The client checks its rules only after this event. */
async function isDenied({ tool_name, tool_input }: Call, { mentions }: Findings, project: Project): Promise<boolean> {
  const denies = await (await permissions()).openGate(project);
  if (denies(tool_name === 'Bash' ? 'Bash' : 'Grep', asText(tool_input.command))) return true;
  return [...mentions.keys()].some((file) => denies('Read', file));
}

const shownFor = (intent: Intent): Intent[] => (intent === 'callers' ? ['definition', 'callers'] : [intent]);
