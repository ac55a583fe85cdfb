/** The skills and agents that the model may invoke: the project's, the user's, and those of enabled plugins. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readRecords } from '../../files/records.ts';
import { readState, saveCache } from '../../files/state.ts';
import { readText } from '../../files/text-file.ts';
import { type Project, userConfigDir } from '../../project.ts';
import { redact } from '../../redact.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';
import { type Indexed, indexed } from './rank.ts';
import { fieldsIn, leniently, type Source, sourcesOf, stampOf } from './sources.ts';

export interface Entry extends Indexed {
  name: string;
  type: 'skill' | 'agent';
  file: string;
  invocable: boolean;
  /** The client holds it back until the session has touched a file that fits its `paths`. */
  awaitsPaths?: boolean;
}

const CACHE_VERSION = 3;

/** It is cached until one of the files changes. */
export async function catalogOf(project: Project): Promise<Entry[]> {
  const settings = [userConfigDir(), join(project.root, '.claude')].flatMap((folder) =>
    ['settings.json', 'settings.local.json'].map((name) => fieldsIn(join(folder, name))),
  );
  const merged = (key: string): Fields => Object.assign({}, ...settings.map((each) => asFields(each[key])));
  const entries = await cachedEntries(project, sourcesOf(project, merged('enabledPlugins')));

  const overrides = merged('skillOverrides');
  const isOff = ({ name }: Entry): boolean => /^(off|user-invocable-only)$/.test(asText(overrides[name]));
  return entries.map((entry) => (isOff(entry) ? { ...entry, invocable: false } : entry));
}

/** The names of the skills that the client has offered to the model in a session. */
export function listedSkills(transcript: string): string[] {
  if (!existsSync(transcript)) return [];
  return [...readRecords(transcript, undefined, (line) => line.includes('"skill_listing"'))]
    .map(({ attachment }) => asFields(attachment))
    .flatMap(({ type, names }) => (type === 'skill_listing' ? asList(names).map(asText) : []));
}

async function cachedEntries(project: Project, sources: Source[]): Promise<Entry[]> {
  const stamps = sources.map(stampOf);
  const stamp = [CACHE_VERSION, ...stamps].join();
  const cache = join(project.cacheDir, 'skills.json');
  const saved = readState<{ stamp: string; entries: Entry[] }>(cache);
  if (saved?.stamp === stamp) return saved.entries;

  const byName = new Map<string, Entry>();
  for (const source of sources.filter((_, index) => stamps[index])) {
    const entry = await entryOf(source);
    if (entry) byName.set(`${entry.type} ${entry.name}`, entry);
  }
  const entries = [...byName.values()];
  saveCache(cache, { stamp, entries });
  return entries;
}

async function entryOf({ file, type, prefix, name, inPlugin }: Source): Promise<Entry | undefined> {
  const text = leniently(() => readText(file)) ?? '';
  const [head = '', yaml = ''] = /^\s*---[ \t]*\r?\n([\s\S]*?)\r?\n---/.exec(text) ?? [];
  const fields = await fieldsOf(yaml);
  const isAgent = type === 'agent';
  if (isAgent && !inPlugin && !(fields.name && fields.description)) return undefined;

  const own = (isAgent && asText(fields.name)) || name;
  const firstLine = /\S.*/.exec(text.slice(head.length))?.[0];
  const description = [fields.description ?? firstLine, fields.when_to_use].map(asText).join(' ');
  const paths = [fields.paths].flat().map(asText);
  return {
    name: prefix + own,
    type: isAgent ? 'agent' : 'skill',
    file,
    invocable: !/^(true|yes|on|1)$/i.test(String(fields['disable-model-invocation'])),
    awaitsPaths: (type === 'skill' && paths.some((glob) => glob && glob !== '**')) || undefined,
    ...indexed(own, redact(description.slice(0, 1600))),
  };
}

/** Descriptions often hold a colon or a quote that YAML does not allow. The client takes those, so we do too. */
async function fieldsOf(yaml: string): Promise<Fields> {
  if (!yaml) return {};
  const { parse } = await import('yaml');
  const byLines = (): Fields =>
    Object.fromEntries(
      [...yaml.matchAll(/^([\w-]+):[ \t]*(.*(?:\r?\n[ \t]+.*)*)/gm)].map(([, key, value]) => [key, value?.trim()]),
    );
  const fields = asFields(leniently(() => parse(yaml, { logLevel: 'error' })) ?? byLines());
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key.toLowerCase(), value]));
}
