#!/usr/bin/env -S npx tsx
/** Learns from the transcript at the end of a session and every so many turns, and saves a /remember at once. */
import { block, commandLine, context, defineHook, notice, once, redact } from 'hookline';
import { learn, learnFromSession, MAX_LEARNING_CHARS } from 'hookline/memory';
import { rememberedIn, typedText } from 'hookline/transcript';
import * as z from 'zod/mini';

export default defineHook(import.meta, {
  options: { everyTurns: z._default(z.number().check(z.minimum(1)), 10) },
  timeoutSeconds: 40,
  alone: { event: 'SessionEnd' },
  slashCommands: {
    remember: `---
description: Keep a note for later sessions in this project
argument-hint: TEXT
disable-model-invocation: true
---
The user wants this remembered. Follow it from now on. If a Hookline message with the note's id came with this prompt,
confirm in one line. If none came, the hook is not running and the note was not saved: tell the user so.
`,
  },

  async UserPromptSubmit({ prompt }, { session, project, options }) {
    const text = rememberedIn(typedText(prompt));
    if (text === '' || (text && text.length > MAX_LEARNING_CHARS)) {
      return block(`Nothing was saved. Type /remember and a note of up to ${MAX_LEARNING_CHARS} characters.`);
    }
    if (text) {
      const [saved] = await learn(
        project,
        [{ text, kind: 'preference', origin: 'request', evidence: '', session: session.id }],
        { insist: true },
      );
      once(session, 'learnings').claim(saved?.id ?? '');
      const masked = redact(text) === text ? '' : `, with what looks like a secret masked: "${saved?.text}"`;
      return [
        notice(`Remembered${masked}. To undo: ${commandLine(project.root, `forget ${saved?.id}`)}`),
        context(`Hookline saved this note as ${saved?.id}.`),
      ];
    }

    let turn = 0;
    session.memo('turns', { count: 0 }).update(({ count }) => {
      turn = count + 1;
      return { count: turn };
    });
    if (turn % options.everyTurns === 0) await learnFromSession(session);
  },

  async SessionEnd(_event, { session }) {
    await learnFromSession(session);
  },
});
