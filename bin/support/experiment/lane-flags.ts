/** Reads what the flags of `experiment init` say about each lane. */
import { existsSync } from 'node:fs';
import { isAbsolute, normalize, resolve } from 'node:path';
import { simpleCommands } from '../../../lib/shell.ts';
import type { Variant } from './manifest.ts';

export interface LaneFlags {
  lane?: string[];
  compareHookline?: string;
  files?: string[];
  remove?: string[];
  env?: string[];
  args?: string[];
}

export interface LaneRequest extends Omit<Variant, 'files'> {
  name: string;
  model: string;
  /** The files and folders to lay over the project. */
  overlays: string[];
}

export function lanesFrom(flags: LaneFlags): LaneRequest[] {
  const lanes = (flags.lane ?? []).map(parseLane);
  if (flags.compareHookline !== undefined) {
    lanes.push({ ...parseLane(`hookline=${flags.compareHookline}`), helpers: true });
    lanes.push({ ...parseLane(`plain=${flags.compareHookline}`), helpers: false });
  }
  const names = lanes.map(({ name }) => name);
  if (new Set(names).size < Math.max(2, names.length))
    throw new Error('Give two or more lanes, each with a name of its own.');

  // The value is never quoted in an error, since it may be a secret.
  const valuesOf = (flag: 'files' | 'remove' | 'env' | 'args'): [LaneRequest, string][] =>
    (flags[flag] ?? []).map((text) => {
      const lane = lanes.find(({ name }) => text.startsWith(`${name}=`));
      const value = lane && text.slice(lane.name.length + 1);
      if (!value) throw new Error(`--${flag} needs a lane (${names.join(', ')}), then "=", then its value.`);
      return [lane, value];
    });
  for (const [lane, path] of valuesOf('files')) lane.overlays.push(existing(path));
  for (const [lane, path] of valuesOf('remove')) lane.removed.push(insideProject(path));
  for (const [lane, setting] of valuesOf('env')) Object.assign(lane.env, parseVariable(setting));
  for (const [lane, line] of valuesOf('args')) lane.args.push(...wordsOf(line));
  return lanes;
}

function parseLane(text: string): LaneRequest {
  const [, name, model] = /^(?!(?:logs|runs)=)(\w[\w-]*)=([^\s'-][^\s']*)$/.exec(text) ?? [];
  if (!name || !model)
    throw new Error(`--lane ${text} must look like model_a=opus, and a lane cannot be named logs or runs.`);
  return { name, model, overlays: [], removed: [], env: {}, args: [] };
}

function existing(path: string): string {
  if (!existsSync(path)) throw new Error(`--files names ${path}, which does not exist.`);
  return resolve(path);
}

function insideProject(path: string): string {
  const steps = normalize(path).split(/[\\/]/).filter(Boolean);
  if (isAbsolute(path) || ['.', '..', '.git'].includes(steps[0] ?? '.'))
    throw new Error(`--remove takes a path inside the project, such as CLAUDE.md, and got ${path}.`);
  return steps.join('/');
}

function parseVariable(setting: string): Record<string, string> {
  const [, name, value = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(setting) ?? [];
  if (!name) throw new Error('--env must look like LANE=NAME=VALUE.');
  return { [name]: value };
}

function wordsOf(line: string): string[] {
  const [command, ...others] = simpleCommands(`claude ${line}`);
  if (
    !command ||
    others.length ||
    command.outputs.length ||
    command.argumentSpan?.end !== `claude ${line}`.trim().length
  )
    throw new Error('--args takes plain words. Quote those that have spaces, brackets or other signs of the shell.');
  return command.words.slice(1);
}
