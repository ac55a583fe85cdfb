/** The skills and agents that the model may invoke, apart from those that are built into the client. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { overriddenSkills, readListings, type Skill, skillFilesIn } from '../../clients/index.ts';
import { newCursor } from '../../files/records.ts';
import { readState, saveCache } from '../../files/state.ts';
import { readText } from '../../files/text-file.ts';
import { type Project, userConfigDir } from '../../project.ts';
import { redact } from '../../redact.ts';
import type { Session } from '../../session.ts';
import { type Indexed, indexed } from './rank.ts';

export interface Entry extends Skill, Indexed {
  file?: string;
  /** Whether its file has a field that may keep it from the model. */
  isRestricted?: boolean;
}

const entryOf = ({ type, name }: Skill, description: string): Entry => ({
  type,
  ...indexed(name, redact(description.slice(0, 1600))),
});

/** The client's own list decides. It has none at a session's first prompt, so the plainly usable files stand in. */
export function catalogOf(session: Session): Entry[] {
  const memo = session.memo('skill-listing', { cursor: newCursor(), listed: [] as Entry[] });
  const { cursor, listed: before } = memo.read();
  const listed = readListings(session.transcriptPath, cursor, before, entryOf);
  if (cursor.offset > 0) memo.update(() => ({ cursor, listed }));

  const own = entriesInFiles(session.project);
  // A name with a colon is that of a plugin's skill or of a nested command. Any other without a file is built in.
  const offered = listed.flatMap((entry) => {
    const ofFile = own.findLast(({ type, name }) => type === entry.type && name === entry.name);
    return ofFile ?? (entry.name.includes(':') ? entry : []);
  });
  const overridden = overriddenSkills([userConfigDir(), join(session.project.root, '.claude')]);
  const isAssumed = ({ type, name, isRestricted }: Entry): boolean =>
    !isRestricted && !overridden.includes(name) && !listed.some((each) => each.type === type);
  const assumed = own.filter(isAssumed);
  return [...new Map([...assumed, ...offered].map((entry) => [`${entry.type} ${entry.name}`, entry])).values()];
}

/** They are cached until one of the files changes. */
function entriesInFiles({ root, cacheDir }: Project): Entry[] {
  const sources = [join(root, '.claude'), userConfigDir()].flatMap(skillFilesIn).filter(({ file }) => existsSync(file));
  const stamp = sources.map(({ file }) => `${file} ${statSync(file).ctimeMs}`).join();
  const cache = join(cacheDir, 'skills.json');
  const saved = readState<{ stamp: string; entries: Entry[] }>(cache);
  if (saved?.stamp === stamp) return saved.entries;
  const entries = sources.flatMap(entryInFile);
  saveCache(cache, { stamp, entries });
  return entries;
}

/** Descriptions often hold a colon or a quote that YAML does not allow, and only their words matter here. */
function entryInFile({ type, name, file }: Skill & { file: string }): Entry | [] {
  const text = statSync(file).isFile() ? (readText(file) ?? '') : '';
  const [head = ''] = /^\s*---[ \t]*\r?\n[\s\S]*?\r?\n---/.exec(text) ?? [];
  const field = (key: string): string | undefined =>
    new RegExp(`^${key}:(.*(?:\\r?\\n[ \\t]+.*)*)`, 'im').exec(head)?.[1]?.trim();
  const ownName = type === 'agent' ? field('name')?.replace(/["']/g, '') : name;
  if (!ownName) return [];
  const description = field('description') ?? /\S.*/.exec(text.slice(head.length))?.[0] ?? '';
  const isRestricted = Boolean(field('paths')) || (field('disable-model-invocation') ?? 'false') !== 'false';
  return { ...entryOf({ type, name: ownName }, `${description} ${field('when_to_use') ?? ''}`), file, isRestricted };
}
