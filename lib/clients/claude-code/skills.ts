/** The skills and agents that Claude Code offers the model: where a user keeps them, and its list in a transcript. */
import { join, parse } from 'node:path';
import { type Cursor, skimRecords } from '../../files/records.ts';
import { listFolder } from '../../files/state.ts';
import { readText } from '../../files/text-file.ts';
import { asFields, asList, asText, parseFields } from '../../values.ts';

export interface Skill {
  type: 'skill' | 'agent';
  name: string;
}

/** The files in one `.claude` folder. An agent's real name is in its file. */
export function skillFilesIn(folder: string): (Skill & { file: string })[] {
  const filesIn = (kind: string, type: Skill['type'], page = '') =>
    listFolder(join(folder, kind)).map((entry) => ({
      type,
      name: page ? entry : parse(entry).name,
      file: join(folder, kind, entry, page),
    }));
  const all = [
    ...filesIn('commands', 'skill'),
    ...filesIn('skills', 'skill', 'SKILL.md'),
    ...filesIn('agents', 'agent'),
  ];
  return all.filter(({ file }) => file.endsWith('.md'));
}

/** The skills that the settings in these `.claude` folders treat specially, mostly to hide them from the model. */
export function overriddenSkills(folders: string[]): string[] {
  const files = folders.flatMap((folder) => ['settings.json', 'settings.local.json'].map((name) => join(folder, name)));
  return files.flatMap((file) => Object.keys(asFields(parseFields(readText(file) ?? '')?.skillOverrides)));
}

/** Brings `listed` up to date with what the transcript has after `cursor`. A start or a compaction lists all anew. */
export function readListings<Entry extends Skill>(
  transcript: string,
  cursor: Cursor,
  listed: Entry[],
  entryOf: (skill: Skill, description: string) => Entry,
): Entry[] {
  let entries = listed;
  for (const { attachment } of skimRecords(transcript, cursor, (line) =>
    line.includes('_listing') ? undefined : [],
  )) {
    const { type: kind, isInitial, content, addedLines, removedTypes } = asFields(attachment);
    if (kind !== 'skill_listing' && kind !== 'agent_listing_delta') continue;
    const type = kind === 'skill_listing' ? 'skill' : 'agent';
    const rows = [content, ...asList(addedLines)].map(asText).join('\n');
    const added = [...rows.matchAll(/^- (\S+?)(?: \(\S+\))?(?:: (.*))?$/gm)];
    const isGone = (old: Entry): boolean =>
      old.type === type && (isInitial === true || asList(removedTypes).includes(old.name));
    entries = [
      ...entries.filter((old) => !isGone(old)),
      ...added.map(([, name = '', text = '']) => entryOf({ type, name }, text)),
    ];
  }
  return entries;
}
