import { join } from 'node:path';
import { Command } from 'commander';
import { markdownParser, plainText } from '../lib/features/markdown/index.ts';
import { driftOf, findRoadmap, isMidMerge, Roadmap, readRoadmap } from '../lib/features/roadmap/index.ts';
import { editText } from '../lib/files/text-file.ts';
import { withinRepository } from '../lib/files/tracked.ts';
import { commandLine } from '../lib/project.ts';
import { oneLine, plural } from '../lib/text.ts';
import { print, printJson } from './support/cli/print.ts';
import { findRoot } from './support/install/target.ts';

const init = new Command('init')
  .description('create ROADMAP.md, or add the missing sections to yours')
  .action(async () => {
    const root = findRoot();
    if (isMidMerge(root)) throw new Error('A rebase or merge is under way. Finish it first.');
    const found = findRoadmap(root);
    const parse = await markdownParser();
    let added: string[] = [];
    editText(withinRepository(root, join(root, found ?? 'ROADMAP.md')), (text) => {
      const roadmap = new Roadmap(text || '# Roadmap\n', parse);
      added = roadmap.addSections();
      return roadmap.text;
    });
    if (!found) print('Created ROADMAP.md.');
    else if (added.length) print(`Added to ${found}: ${added.join(', ')}.`);
    else print(`${found} has all the sections.`);
  });

export default new Command('roadmap')
  .description("show the roadmap's focus, open items and drift")
  .option('--json', 'print JSON')
  .addCommand(init)
  .allowExcessArguments(false)
  .action(async ({ json }: { json?: boolean }) => {
    const root = findRoot();
    const file = findRoadmap(root);
    const start = commandLine(process.cwd(), 'roadmap init');
    if (!file) throw new Error(`There is no ROADMAP.md at the root, in .claude/ or in docs/. To create one: ${start}`);
    const roadmap = await readRoadmap(root, file);
    const { statedFocus: focus = null, isManaged } = roadmap;
    const open = roadmap.openItems.map(({ text }) => plainText(text));
    const drift = await driftOf(root, roadmap);
    const progress = /\d+ ?\/ ?\d+/.exec(roadmap.focus?.progress?.text ?? '')?.[0] ?? null;
    if (json) return printJson({ file, managed: isManaged, focus, progress, open, drift });
    print(
      `${file}: the focus is ${focus ? `"${oneLine(focus, 300)}"` : 'not set'}${progress ? `, at ${progress}` : ''}`,
    );
    if (!isManaged) print(`It is only read, as it has no heading that is just "## Current Focus". To add it: ${start}`);
    print(
      `\n${plural(open.length, 'open item')}${open.length ? '' : '. Only checkboxes count, not tables or plain bullets.'}`,
      ...open.map((text) => `  ${text}`),
      drift.length ? `\nDrift\n  ${drift.join('\n  ')}` : '\nNo drift',
    );
  });
