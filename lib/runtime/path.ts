/** Puts `hookline` on the PATH of the model's Bash, so that messages are short and one permission rule allows it. */
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { pluginVariables } from '../clients/claude-code/plugins.cjs';
import { bashSetupFile } from '../clients/environment.ts';
import { lendFolder, writeOwn } from '../files/own.cjs';
import { readText } from '../files/text-file.ts';
import { commandLine, installDir } from '../project.ts';
import type { Session } from '../session.ts';
import { shortHash } from '../text.ts';
import { installCache, pluginData } from './packages.cjs';

const quoted = (path: string): string => `'${path.replaceAll("'", "'\\''")}'`;

/** The Bash tool does not get a plugin's variables, so the program exports them. */
function pluginExports(): string {
  const data = pluginData(installDir);
  const variables = Object.entries(data ? pluginVariables(installDir, data) : {});
  return variables.map(([name, value]) => `export ${name}=${quoted(value)}\n`).join('');
}

/** True if it worked. */
function putOnPath(): boolean {
  const envFile = bashSetupFile();
  if (!envFile || process.platform === 'win32') return false;
  try {
    const command = [process.execPath, join(installDir, 'bin', 'hookline.mjs')].map(quoted).join(' ');
    const program = `#!/bin/sh\n${pluginExports()}exec ${command} "$@"\n`;
    // The folder holds nothing else, so that no file of a clone gets on the PATH. A container has its own.
    const folder = join(installCache(installDir), 'path', shortHash(program));
    lendFolder(folder);
    if (readText(join(folder, 'hookline')) !== program) writeOwn(join(folder, 'hookline'), program, { mode: 0o700 });
    const line = `export PATH=${quoted(folder)}:"$PATH"\n`;
    if (!readText(envFile)?.includes(line)) appendFileSync(envFile, `\n${line}`);
    return true;
  } catch {
    return false;
  }
}

/** Once per event, however many ask. */
export const ensureOnPath = (session: Session): boolean => session.cached('on-path', putOnPath);

/** A `hookline` command line for the model, whose Bash is in `cwd`. It is short in the context of a start. */
export function commandForModel(session: Session, cwd: string, args: string): string {
  return ensureOnPath(session) ? `hookline ${args}` : commandLine(cwd, args);
}
