/**
 * Answers an event of Codex. It stands in for Claude Code: it starts the scripts that `.claude/settings.json` wires, in
 * processes of their own. So they run unchanged, and an event of Claude Code loads none of this.
 */
import { join } from 'node:path';
import { execa } from 'execa';
import { now } from '../../processes.ts';
import { installDir } from '../../project.ts';
import { parseInput } from '../../runtime/events.ts';
import { guardProcess } from '../../runtime/main.ts';
import { readInput } from '../../runtime/stdio.ts';
import { commandsFor } from '../../runtime/wiring.ts';
import { asText, errorMessage, type Fields, parseFields } from '../../values.ts';
import { settingsPaths } from '../claude-code/paths.cjs';
import { hookEnvironment } from '../claude-code/settings.ts';
import { translateOutputs } from './answers.ts';
import { translateEvent } from './events.ts';
import { threadOf } from './transcript.ts';

/** Codex ends this process three seconds into a SessionEnd. The scripts go on without it. */
const END_WAIT_MS = 2000;

const finish = guardProcess({ areAsShipped: true });
answerEvent()
  .catch((error) => ({ systemMessage: `Hookline skipped an event: ${errorMessage(error)}` }))
  .then((output) => finish({ output: JSON.stringify(output) }));

async function answerEvent(): Promise<Fields> {
  const given = parseInput(await readInput());
  const isEnd = given.hook_event_name === 'SessionEnd';
  if (isEnd) setTimeout(() => finish({}), END_WAIT_MS - now());

  const root = join(installDir, '..', '..');
  const streams = isEnd ? ({ detached: true, stdout: 'ignore', stderr: 'ignore' } as const) : {};
  const options = { env: environmentFor(root, asText(given.transcript_path)), reject: false, ...streams };
  const outputs: Fields[] = [];
  for (const event of translateEvent(given)) {
    for (const args of commandsFor(event, root, settingsPaths(root, root).shared)) {
      const { stdout } = await execa(process.execPath, args, { ...options, input: JSON.stringify(event) });
      outputs.push(parseFields(asText(stdout)) ?? {});
    }
  }
  return translateOutputs(given, outputs);
}

/** It sets or clears each variable that we read, as Codex may have inherited them from a Claude Code session. */
const environmentFor = (root: string, transcript: string): Record<string, string | undefined> => ({
  ...hookEnvironment(root, process.ppid),
  HOOKLINE_CLIENT: 'Codex',
  AI_AGENT: undefined,
  CLAUDE_ENV_FILE: undefined,
  CLAUDE_CODE_STARTER_SAVES_NOTHING: undefined,
  CLAUDE_CODE_SKIP_PROMPT_HISTORY: transcript ? undefined : '1',
  CLAUDE_CODE_ENTRYPOINT: threadOf(transcript).isHeadless ? 'sdk-cli' : 'cli',
});
