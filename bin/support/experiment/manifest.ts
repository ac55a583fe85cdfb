/** An experiment's `manifest.json`: what each lane is, and where it starts. */

import { join } from 'node:path';
import { loadRecord } from '../../../lib/files/format.ts';
import { readJsonc } from '../../../lib/files/jsonc.ts';
import { ownFolder } from '../../../lib/files/own.cjs';
import { MANIFEST_FORMAT } from '../../../lib/project.ts';
import { someOf } from '../../../lib/text.ts';
import { asFields, asList, asText } from '../../../lib/values.ts';

/** How a lane differs from the project. */
export interface Variant {
  /** The paths that were laid over the project, and those that were taken out. */
  files: string[];
  removed: string[];
  env: Record<string, string>;
  /** Passed on to the client. */
  args: string[];
  /** Whether Hookline's helpers are on, if that is what is compared. */
  helpers?: boolean;
}

export interface LanePlan extends Variant {
  name: string;
  model: string;
  /** What each run starts from: the base commit, or one on top of it with the lane's own files. */
  commit: string;
}

export interface Manifest {
  base: string;
  lanes: LanePlan[];
}

/** What only `experiment` reads. No lane can have this name. */
export const privateRoot = (dir: string): string => ownFolder(join(dir, '.lanes'), '.', { ignoresItself: true });

/** A folder without a manifest has no lanes. */
export function readManifest(dir: string): Manifest {
  const file = join(dir, 'manifest.json');
  const stored = readJsonc(file);
  const manifest = stored?.assignments ? loadRecord(stored, MANIFEST_FORMAT, file) : stored;
  const base = asText(manifest?.base_commit);
  const lanes = Object.entries(asFields(manifest?.assignments)).map(([name, model]): LanePlan => {
    const { files, removed, env, args, helpers, start_commit } = asFields(asFields(manifest?.lanes)[name]);
    return {
      name,
      model: asText(model),
      commit: asText(start_commit) || base,
      files: asList(files).map(String),
      removed: asList(removed).map(String),
      env: Object.fromEntries(Object.entries(asFields(env)).map(([variable, value]) => [variable, String(value)])),
      args: asList(args).map(String),
      helpers: typeof helpers === 'boolean' ? helpers : undefined,
    };
  });
  return { base, lanes };
}

/** Such as `opus, with CLAUDE.md, --effort low`. */
export function describeLane({ model, files, removed, env, args, helpers }: LanePlan, all: LanePlan[]): string {
  const kept = all.flatMap((other) => other.removed).filter((path) => !removed.includes(path));
  const present = [...new Set([...files, ...kept])];
  const parts = [
    model,
    helpers !== undefined && `${helpers ? 'with' : 'without'} Hookline's helpers`,
    present.length > 0 && `with ${someOf(present, 3)}`,
    removed.length > 0 && `without ${someOf(removed, 3)}`,
    ...Object.entries(env).map(([variable, value]) => `${variable}=${value}`),
    args.map((word) => (/^\S+$/.test(word) ? word : `'${word}'`)).join(' '),
  ];
  return parts.filter(Boolean).join(', ');
}
