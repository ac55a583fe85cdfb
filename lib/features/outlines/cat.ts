import { resolve } from 'node:path';
import { simpleCommands } from '../../shell.ts';
import { folderOfLine } from '../grep/index.ts';

/** The one file of a plain `cat`, which may follow a `cd`. An empty string for any other command line. */
export function fileOfCat(line: string, cwd: string): string {
  const commands = simpleCommands(line);
  const [cat, another] = commands.filter(({ program }) => program !== 'cd');
  if (cat?.program !== 'cat' || another || cat.outputs.length > 0) return '';
  const [file, second] = cat.args.filter((arg) => arg !== '-n' && arg !== '--');
  const folder = folderOfLine(commands, cwd);
  return folder && file && second === undefined ? resolve(folder, file) : '';
}
