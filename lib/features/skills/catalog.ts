/** The skills and agents that the model may invoke: the project's, the user's, and those of enabled plugins. */
import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readJsonc } from '../../files/jsonc.ts';
import { listFolder, readState, saveCache } from '../../files/state.ts';
import { readText } from '../../files/text-file.ts';
import { type Project, userConfigDir } from '../../project.ts';
import { redact } from '../../redact.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';
import { type Indexed, indexed } from './rank.ts';

export interface Entry extends Indexed {
  name: string;
  type: 'skill' | 'agent';
  invocable: boolean;
}

interface Source {
  file: string;
  type: Entry['type'];
  /** `plugin:` for a plugin's. */
  prefix: string;
}

/** It is cached until one of the files changes. */
export async function catalogOf(project: Project): Promise<Entry[]> {
  const folders = [userConfigDir(), join(project.root, '.claude')];
  const settings = folders.flatMap((folder) =>
    ['settings.json', 'settings.local.json'].map((name) => leniently(() => readJsonc(join(folder, name))) ?? {}),
  );
  const merged = (key: string): Fields => Object.assign({}, ...settings.map((each) => asFields(each[key])));
  const sources = [
    ...folders.flatMap((folder) => sourcesIn(folder, '')),
    ...pluginSources(merged('enabledPlugins'), project),
  ];
  const stats = sources.map(({ file }) => leniently(() => statSync(file, { throwIfNoEntry: false })));
  const stamp = sources.map(({ file }, index) => `${file} ${stats[index]?.size} ${stats[index]?.mtimeMs}`).join();

  const cache = join(project.cacheDir, 'skills.json');
  const saved = readState<{ stamp: string; entries: Entry[] }>(cache);
  const entries =
    saved?.stamp === stamp ? saved.entries : await readEntries(sources.filter((_, index) => stats[index]));
  if (saved?.stamp !== stamp) saveCache(cache, { stamp, entries });

  const overrides = merged('skillOverrides');
  const denied = settings.flatMap(({ permissions }) => asList(asFields(permissions).deny).map(asText));
  const isOff = ({ name, type }: Entry): boolean =>
    /^(off|user-invocable-only)$/.test(asText(overrides[name])) ||
    denied.some((rule) =>
      (type === 'skill' ? ['Skill'] : ['Agent', 'Task']).some((tool) =>
        [tool, `${tool}(${name})`].includes(rule.replace(/[ :]\*\)$/, ')')),
      ),
    );
  return entries.map((entry) => (isOff(entry) ? { ...entry, invocable: false } : entry));
}

function sourcesIn(folder: string, prefix: string): Source[] {
  const within = (name: string): string[] => {
    const parent = join(folder, name);
    return listFolder(parent).map((child) => `${parent}/${child}`);
  };
  const pages = (name: string): string[] => within(name).filter((file) => file.endsWith('.md'));
  const skills = [...within('skills').map((skill) => `${skill}/SKILL.md`), ...pages('commands')];
  return [
    ...skills.map((file): Source => ({ file, type: 'skill', prefix })),
    ...pages('agents').map((file): Source => ({ file, type: 'agent', prefix })),
  ];
}

function pluginSources(enabled: Fields, { root, main }: Project): Source[] {
  const names = Object.keys(enabled).filter((name) => enabled[name] === true);
  const installed = names.length
    ? asFields(leniently(() => readJsonc(join(userConfigDir(), 'plugins', 'installed_plugins.json')))?.plugins)
    : {};
  return names.flatMap((name) => {
    const installs = [installed[name]].flat().map(asFields);
    const path = asText(
      installs.find(({ projectPath }) => !projectPath || projectPath === root || projectPath === main)?.installPath,
    );
    return path ? sourcesIn(path, `${name.split('@')[0]}:`) : [];
  });
}

async function readEntries(sources: Source[]): Promise<Entry[]> {
  const entries = new Map<string, Entry>();
  for (const { file, type, prefix } of sources) {
    const fields = await frontMatterOf(leniently(() => readText(file)) ?? '');
    const isFolder = basename(file) === 'SKILL.md';
    const own =
      ((isFolder || type === 'agent') && asText(fields.name)) || basename(isFolder ? dirname(file) : file, '.md');
    const description = redact([fields.description, fields.when_to_use].map(asText).join(' ').slice(0, 1600));
    const invocable = !/^(true|yes)$/i.test(String(fields['disable-model-invocation']));
    if (description.trim() || !invocable)
      entries.set(`${type} ${prefix}${own}`, { name: prefix + own, type, invocable, ...indexed(own, description) });
  }
  return [...entries.values()];
}

/** Descriptions often hold a colon or a quote that YAML does not allow. The client takes those, so we do too. */
async function frontMatterOf(text: string): Promise<Fields> {
  const yaml = /^\s*---[ \t]*\r?\n([\s\S]*?)\r?\n---/.exec(text)?.[1];
  if (!yaml) return {};
  const { parse } = await import('yaml');
  const byLines = (): Fields =>
    Object.fromEntries(
      [...yaml.matchAll(/^([\w-]+):[ \t]*(.*(?:\r?\n[ \t]+.*)*)/gm)].map(([, key, value]) => [key, value?.trim()]),
    );
  const fields = asFields(leniently(() => parse(yaml, { logLevel: 'error' })) ?? byLines());
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]));
}

/** One unreadable file must not cost the user every hint. */
function leniently<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
