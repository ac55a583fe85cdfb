#!/usr/bin/env -S npx tsx
/** Answers a whole-file Read of a large source file with its outline, once. */
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { grammarsFor, languageOf, MAX_SOURCE_BYTES } from '../lib/features/languages/index.ts';
import type { CodeSymbol } from '../lib/features/syntax/index.ts';
import {
  asText,
  defineHook,
  deny,
  EDIT_TOOLS,
  editedFile,
  type Fields,
  once,
  projectFiles,
  projectPath,
  readText,
} from '../lib/index.ts';

export default defineHook(import.meta, {
  tools: { PreToolUse: ['Read'], PostToolUse: EDIT_TOOLS },
  options: {
    /** Smaller files are read as they are. */
    minBytes: z._default(z.number(), 12_000),
    /** A longer outline drops detail. */
    maxChars: z._default(z.number().check(z.minimum(1000)), 9000),
  },

  async PreToolUse({ tool_input, agent_id = '', cwd }, { options, session, project }) {
    const file = largeSource(resolve(project.root, cwd, asText(tool_input.file_path)), options.minBytes);
    if (!file) return;
    const path = projectPath(project.root, file);
    const key = `${agent_id} ${path}`;
    const outlined = once(session, 'outlines');
    if (outlined.has(key)) {
      // What the model reads after an outline is charged to it, so that `stats` shows the net saving.
      session.log('charge', {
        hook: 'tldr-read-enforcer',
        summary: path,
        chars: charsRead(readText(file) ?? '', tool_input),
      });
      return;
    }
    if (tool_input.offset != null || tool_input.limit != null || once(session, 'written').has(key)) return;
    const { liesInProject, mightBeRestricted } = await import('../lib/features/permissions/index.ts');
    if (!liesInProject(project, file) || (await mightBeRestricted(project, 'Read', [file]))) return;

    const { parseSource, outlineOf, renderOutline } = await import('../lib/features/syntax/index.ts');
    const source = readText(file) ?? '';
    const parsed = parseSource(file, source);
    const outline = parsed && outlineOf(parsed);
    // An outline of a minified file, or of a script that is mostly statements, answers nothing.
    if (!outline || source.length / outline.lines > 300 || linesIn(outline.symbols) < outline.lines / 3) return;
    const reason = `${path} has ${outline.lines} lines, so here is its outline, with line ranges.
${renderOutline(outline, options.maxChars)}
Read a range with offset and limit, which also lets you Edit. For the whole file, repeat the same Read.`;
    const avoided_chars = charsRead(source, {});
    if (reason.length < avoided_chars / 2 && outlined.claim(key).length) return deny(reason, { avoided_chars });
  },

  PostToolUse({ tool_name, tool_input, agent_id = '' }, { options, session, project }) {
    const file = largeSource(resolve(project.root, editedFile(tool_name, tool_input)), options.minBytes);
    if (file) once(session, 'written').claim(`${agent_id} ${projectPath(project.root, file)}`);
  },

  async advise({ project }) {
    const { commandToAdd, hasGrammar, isInstalled } = await import('../lib/features/syntax/index.ts');
    const missing = grammarsFor(await projectFiles(project.root, true)).filter((language) => !hasGrammar(language));
    return missing.map((language) => {
      const lack = 'so those files get no outline or search';
      if (!isInstalled(language))
        return `There is no grammar for ${language.name}, ${lack}. Run: ${commandToAdd(language)}`;
      return `The ${language.name} grammar is damaged or has no binary for this platform, ${lack}.`;
    });
  },
});

function largeSource(file: string, minBytes: number): string | undefined {
  const stat = languageOf(file) && statSync(file, { throwIfNoEntry: false });
  return stat?.isFile() && stat.size > minBytes && stat.size <= MAX_SOURCE_BYTES ? file : undefined;
}

const linesIn = (symbols: CodeSymbol[]): number =>
  symbols.reduce((sum, { depth, start, end }) => sum + (depth ? 0 : end - start + 1), 0);

/** One Read gives at most 2,000 lines, and about 25,000 tokens. */
function charsRead(source: string, { offset, limit }: Fields): number {
  const first = Math.max(0, Number(offset ?? 1) - 1);
  return Math.min(
    100_000,
    source
      .split('\n')
      .slice(first, first + Number(limit ?? 2000))
      .join('\n').length,
  );
}
