#!/usr/bin/env -S npx tsx
/** Gives the outline of a large source file in place of its whole text, once. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import {
  type Answer,
  asFields,
  asText,
  context,
  defineHook,
  deny,
  EDIT_TOOLS,
  editedFile,
  type Fields,
  type HookContext,
  once,
  projectFiles,
  projectPath,
  replaceOutput,
} from 'hookline';
import { grammarsFor, languageOf, MAX_SOURCE_BYTES } from 'hookline/languages';
import type { OutlineText, Subject } from 'hookline/outlines';
import * as z from 'zod/mini';

type Context = HookContext<{ mode: string; minBytes: number; maxChars: number }>;

export default defineHook(import.meta, {
  onlyIn: 'Claude Code',
  tools: { PreToolUse: ['Read', 'Write'], PostToolUse: ['Read', 'Bash', ...EDIT_TOOLS], PostToolUseFailure: ['Read'] },
  wiring: ({ mode }) => ({ PreToolUse: mode === 'deny' ? ['Read'] : ['Write'] }),
  options: {
    /** `deny` refuses the Read, with the outline as the reason. Run `hookline enable` on this script after a change. */
    mode: z._default(z.enum(['after', 'deny']), 'after'),
    /** Smaller files are read as they are. */
    minBytes: z._default(z.number(), 20_000),
    /** A longer outline drops detail. */
    maxChars: z._default(z.number().check(z.minimum(1000)), 9000),
  },

  async PreToolUse(event, hook) {
    const subject = largeSource(asText(event.tool_input.file_path), event, hook);
    if (!subject) return;
    return event.tool_name === 'Write' ? refuseBlindWrite(subject, hook) : denyRead(subject, event.tool_input, hook);
  },

  async PostToolUse(event, hook) {
    const { tool_name, tool_input } = event;
    const response = asFields(event.tool_response);
    const path =
      tool_name === 'Bash' ? await filePrintedByCat(tool_input, response, event.cwd) : asText(tool_input.file_path);
    const subject = largeSource(path, event, hook);
    if (!subject) return;
    if (editedFile(tool_name, tool_input)) once(hook.session, 'written').claim(subject.key);
    else if (hasOutline(subject, hook)) return afterLaterRead(subject, tool_input, response, hook);
    else if (hook.options.mode === 'after') return replaceResult(subject, tool_input, response, hook);
  },

  // The client refuses a file that is too large for one Read, and a failed call's result cannot be replaced.
  async PostToolUseFailure(event, hook) {
    const subject = largeSource(asText(event.tool_input.file_path), event, hook);
    const isTooLarge = event.error.includes('exceeds maximum allowed');
    if (!subject || !isTooLarge || !wantsOutline(subject, event.tool_input, hook)) return;
    const { outlineFor, noteOutline } = await outlines();
    const outline = await outlineFor(hook.session, subject, Math.min(hook.options.maxChars, 8000));
    if (!outline || !noteOutline(hook.session, subject, outline)) return;
    return context(`${introduced(outline, subject)}\nRead a range with offset and limit.`, { avoided_chars: 0 });
  },

  async advise({ project }) {
    const { commandToAdd, hasGrammar, isInstalled } = await import('hookline/syntax');
    const missing = grammarsFor(await projectFiles(project.root, true)).filter((language) => !hasGrammar(language));
    return missing.map((language) => {
      const lack = 'so those files get no outline or search';
      if (!isInstalled(language))
        return `There is no grammar for ${language.name}, ${lack}. Run: ${commandToAdd(language)}`;
      return `The ${language.name} grammar is damaged or has no binary for this platform, ${lack}.`;
    });
  },
});

/** It is slow to load, and most calls never need it. */
const outlines = () => import('hookline/outlines');

function largeSource(
  given: string,
  { cwd, agent_id: agent = '' }: { cwd: string; agent_id?: string },
  { project, options }: Context,
): Subject | undefined {
  if (!languageOf(given)) return undefined;
  const file = resolve(project.root, cwd, given);
  const stat = statSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile() || stat.size <= options.minBytes || stat.size > MAX_SOURCE_BYTES) return undefined;
  const path = projectPath(project.root, file);
  return { file, path, agent, key: `${agent} ${path}` };
}

/** The file that a command printed, if that is all it did. */
async function filePrintedByCat({ command }: Fields, { stdout }: Fields, cwd: string): Promise<string> {
  const mayBeCat = asText(stdout).length > 1000 && asText(command).includes('cat ');
  return mayBeCat ? (await outlines()).fileOfCat(asText(command), cwd) : '';
}

const introduced = ({ text, lines }: OutlineText, { path }: Subject): string =>
  `${path} has ${lines} lines, so here is its outline, with line ranges.\n${text}`;

const hasOutline = ({ key }: Subject, { session }: Context): boolean => once(session, 'outlines').has(key);

/** An agent that names a range, insists on the whole file or has edited it knows what it is after. */
function wantsOutline({ key }: Subject, { offset, limit, allow_large }: Fields, { session }: Context): boolean {
  return offset == null && limit == null && !allow_large && !once(session, 'written').has(key);
}

async function replaceResult(subject: Subject, input: Fields, response: Fields, hook: Context) {
  if (!wantsOutline(subject, input, hook)) return;
  const { charsShown, outlinesPaused, noteOutline, outlineFor, showsFile, wayToWhole, withText } = await outlines();
  if (!showsFile(response, subject.file) || outlinesPaused(hook.project)) return;
  const outline = await outlineFor(hook.session, subject, hook.options.maxChars);
  if (!outline || !noteOutline(hook.session, subject, outline)) return;

  // The oldest clients answer a repeat of the same Read with "file unchanged", so the way to the whole file is a range.
  const lines = [
    introduced(outline, subject),
    `Read a range with offset and limit. For the whole file, Read ${wayToWhole(subject.file, outline.lines, response)}.`,
  ];
  if (response.file) lines.push('The first column counts the lines of this answer, not those of the file.');
  if (asFields(response.file).truncatedByTokenCap) lines.push('No page of it was shown, whatever a note below says.');
  const text = lines.join('\n');
  const details = { summary: subject.path, chars: text.length, avoided_chars: charsShown(response) };
  return replaceOutput(withText(response, text), details);
}

async function afterLaterRead(subject: Subject, input: Fields, response: Fields, { session }: Context) {
  const { chargeRead, linesSeen, wholeFile } = await outlines();
  const seen = linesSeen(session, subject);
  // Output that the client has saved to a file has not reached the agent.
  if (seen.isDenial || response.persistedOutputPath) return;
  chargeRead(session, subject, input);
  // What such a client calls unchanged is the file, but what the agent has is the outline.
  const isWithheld = response.type === 'file_unchanged' && !seen.isWhole && input.limit == null;
  if (isWithheld && Number(input.offset ?? 1) <= 1) return replaceOutput(wholeFile(subject.file), { chars: 0 });
}

/** The client takes the outline for the file, and would let the agent overwrite code that it has never seen. */
async function refuseBlindWrite(subject: Subject, hook: Context): Promise<Answer | undefined> {
  if (!hasOutline(subject, hook)) return;
  const { linesSeen, wayToWhole } = await outlines();
  const { isDenial, isWhole, lines } = linesSeen(hook.session, subject);
  if (isDenial || isWhole || once(hook.session, 'blind-writes').claim(subject.key).length === 0) return;
  return deny(
    `You have seen the outline of ${subject.path}, not all its ${lines} lines, and this Write would replace them. Use Edit, or first Read it ${wayToWhole(subject.file, lines)}. To replace it unseen, repeat the Write.`,
  );
}

async function denyRead(subject: Subject, input: Fields, hook: Context): Promise<Answer | undefined> {
  const { session, project, options } = hook;
  if (!hasOutline(subject, hook) && !wantsOutline(subject, input, hook)) return;
  const { chargeRead, outlinesPaused, liesInProject, noteOutline, outlineFor, linesSeen } = await outlines();
  if (hasOutline(subject, hook)) {
    if (linesSeen(session, subject).isDenial) chargeRead(session, subject, input);
    return;
  }
  // The client has yet to ask the user about a file outside the project.
  if (!liesInProject(project, subject.file) || outlinesPaused(project)) return;
  const outline = await outlineFor(session, subject, options.maxChars);
  if (!outline || !noteOutline(session, subject, outline, { isDenial: true })) return;
  const next =
    'Read a range with offset and limit, which also lets you Edit. For the whole file, repeat the same Read.';
  return deny(`${introduced(outline, subject)}\n${next}`, { avoided_chars: outline.fileChars });
}
