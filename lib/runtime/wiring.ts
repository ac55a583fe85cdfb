/** Reads our entries in a settings file: for each event, one launcher followed by script names. */
import { join } from 'node:path';
import { parseJsonc } from '../files/jsonc.ts';
import { readText } from '../files/text-file.ts';
import { installDir } from '../project.ts';
import { asFields, asList, asText, type Fields } from '../values.ts';

export const TEMPLATE: string = join(installDir, 'settings.template.json');

/** One command of ours in a settings file. `group` and `index` say where it stands among the event's hooks. */
export interface Entry {
  event: string;
  group: number;
  index: number;
  matcher: string;
  launcher: string;
  names: string[];
  /** The entry as it is written. */
  fields: Fields;
  /** Whether another hook has the same group, and so the same matcher. */
  sharesGroup: boolean;
}

export const ourEntries = (text: string, file: string): Entry[] => entriesIn(parseJsonc(text, file));

export function entriesIn(settings: Fields): Entry[] {
  return Object.entries(asFields(settings.hooks)).flatMap(([event, groups]) =>
    asList(groups).flatMap((each, group) => entriesInGroup(asFields(each), event, group)),
  );
}

function entriesInGroup({ hooks, matcher }: Fields, event: string, group: number): Entry[] {
  const all = asList(hooks).map(asFields);
  return all.flatMap((fields, index) => {
    const [launcher = '', ...names] = asList(fields.args).map(asText);
    if (!/hookline[\\/]lib[\\/]launch\.cjs$/.test(launcher)) return [];
    return { event, group, index, matcher: asText(matcher), launcher, names, fields, sharesGroup: all.length > 1 };
  });
}

export const readEntries = (file: string): Entry[] => ourEntries(readText(file) ?? '', file);

/** The script that closes the log is the last one at SessionEnd. With it switched off, nothing is logged. */
export function logKeeper(): string {
  return (
    readEntries(TEMPLATE)
      .find(({ event }) => event === 'SessionEnd')
      ?.names.at(-1) ?? ''
  );
}
