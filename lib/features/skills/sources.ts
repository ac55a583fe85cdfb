/** Where the client looks for skills, commands and agents. */
import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readJsonc } from '../../files/jsonc.ts';
import { listFolder } from '../../files/state.ts';
import { type Project, userConfigDir } from '../../project.ts';
import { asFields, asText, type Fields } from '../../values.ts';

export interface Source {
  file: string;
  type: 'skill' | 'command' | 'agent';
  /** `plugin:` for a plugin's, and `web:` for a command in the folder `web`. */
  prefix: string;
  /** What its file or folder is called. */
  name: string;
  inPlugin: boolean;
}

type Owner = Pick<Source, 'prefix' | 'inPlugin'>;

const NO_PLUGIN: Owner = { prefix: '', inPlugin: false };
const MANIFEST = '.claude-plugin/plugin.json';
/** It ends a walk through a link to a folder above. */
const MAX_DEPTH = 5;

/** Of two with one name, the later wins: a skill over a command, the user's over the project's, and for agents the reverse. */
export function sourcesOf(project: Project, enabledPlugins: Fields): Source[] {
  const user = userConfigDir();
  const own = join(project.root, '.claude');
  const plugins = [...installedPlugins(enabledPlugins, project), ...pluginsAmongSkills(enabledPlugins)];
  return [
    ...[own, user].flatMap((folder) => pagesIn(join(folder, 'commands'), 'command', NO_PLUGIN)),
    ...[own, user].flatMap((folder) => skillsIn(join(folder, 'skills'), NO_PLUGIN)),
    ...[user, own].flatMap((folder) => pagesIn(join(folder, 'agents'), 'agent', NO_PLUGIN)),
    ...plugins.flatMap(pluginSources),
  ];
}

const entriesOf = (folder: string): string[] => leniently(() => listFolder(folder)) ?? [];

function skillsIn(folder: string, owner: Owner): Source[] {
  return entriesOf(folder).map((name) => ({ file: `${folder}/${name}/SKILL.md`, type: 'skill', name, ...owner }));
}

function pagesIn(folder: string, type: Source['type'], owner: Owner, depth = 0): Source[] {
  return entriesOf(folder).flatMap((name): Source[] => {
    const path = `${folder}/${name}`;
    if (name.endsWith('.md')) return [{ file: path, type, name: basename(name, '.md'), ...owner }];
    const skill = `${path}/SKILL.md`;
    if (type === 'command' && existsSync(skill)) return [{ file: skill, type, name, ...owner }];
    // Only in a plugin does an agent's folder become part of its name.
    const prefix = type === 'agent' && !owner.inPlugin ? '' : `${owner.prefix}${name}:`;
    return depth < MAX_DEPTH ? pagesIn(path, type, { ...owner, prefix }, depth + 1) : [];
  });
}

interface Plugin {
  name: string;
  folder: string;
}

function installedPlugins(enabled: Fields, { root, main }: Project): Plugin[] {
  const ids = Object.keys(enabled).filter((id) => enabled[id] === true);
  if (ids.length === 0) return [];
  const installed = asFields(fieldsIn(join(userConfigDir(), 'plugins', 'installed_plugins.json')).plugins);
  return ids.flatMap((id) => {
    const installs = [installed[id]].flat().map(asFields);
    const install = installs.find(({ projectPath }) => !projectPath || projectPath === root || projectPath === main);
    const folder = asText(install?.installPath);
    return folder ? { name: id.replace(/@.*/, ''), folder } : [];
  });
}

/** A plugin that lies among the user's skills is on unless it is switched off. */
function pluginsAmongSkills(enabled: Fields): Plugin[] {
  const skills = join(userConfigDir(), 'skills');
  return entriesOf(skills)
    .map((name) => `${skills}/${name}`)
    .filter((folder) => existsSync(`${folder}/${MANIFEST}`))
    .map((folder) => ({ name: asText(fieldsIn(join(folder, MANIFEST)).name) || basename(folder), folder }))
    .filter(({ name }) => enabled[`${name}@skills-dir`] !== false);
}

/** A manifest's `skills` add to the usual folder. Its `commands` and `agents` replace theirs. */
function pluginSources({ name, folder }: Plugin): Source[] {
  const owner = { prefix: `${name}:`, inPlugin: true };
  const manifest = fieldsIn(join(folder, MANIFEST));
  const pathsOf = (listed: unknown): string[] =>
    [listed].flat().flatMap((path) => (typeof path === 'string' ? resolve(folder, path) : []));
  const skillsAt = (path: string): Source[] =>
    existsSync(`${path}/SKILL.md`)
      ? [{ file: `${path}/SKILL.md`, type: 'skill', name: basename(path), ...owner }]
      : skillsIn(path, owner);
  const pagesAt = (path: string, type: Source['type']): Source[] =>
    path.endsWith('.md') ? [{ file: path, type, name: basename(path, '.md'), ...owner }] : pagesIn(path, type, owner);
  return [
    ...pathsOf(manifest.commands ?? 'commands').flatMap((path) => pagesAt(path, 'command')),
    ...[...pathsOf('skills'), ...pathsOf(manifest.skills)].flatMap(skillsAt),
    ...pathsOf(manifest.agents ?? 'agents').flatMap((path) => pagesAt(path, 'agent')),
  ];
}

export const fieldsIn = (file: string): Fields => leniently(() => readJsonc(file)) ?? {};

/** It changes when the file does, and is empty if there is none. */
export function stampOf({ file }: Source): string {
  const stat = leniently(() => statSync(file, { throwIfNoEntry: false }));
  return stat ? `${file} ${stat.size} ${stat.mtimeMs}` : '';
}

/** One unreadable file must not cost the user every hint. */
export function leniently<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
