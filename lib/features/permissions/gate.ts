/** Finds the rule that denies a path or a command. A hook cannot prompt the user, so an `ask` rule denies too. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Rule, readRules } from '../../clients/index.ts';
import type { Project } from '../../project.ts';
import { onlyReads, type SimpleCommand, simpleCommands } from '../../shell.ts';
import { errorMessage } from '../../values.ts';
import { pathMatcher } from './paths.ts';

type Tool = 'Read' | 'Edit' | 'Bash' | 'Grep' | 'Skill' | 'Agent';

/** Gives the text of the rule that denies a path (absolute, or from the project's root), a command or a name. */
export type Gate = (tool: Tool, subject: string) => string | undefined;

export async function denyingRule(project: Project, tool: Tool, subject: string): Promise<string | undefined> {
  return (await openGate(project))(tool, subject);
}

/** Reads the rules once, for many questions. Settings that cannot be read deny everything, with the cause as the text. */
export async function openGate(project: Project): Promise<Gate> {
  let rules: Rule[];
  try {
    rules = await readRules(project);
  } catch (error) {
    return () => errorMessage(error);
  }
  const rulesFor = (tool: Tool): Rule[] => rules.filter((rule) => matchesWildcard(rule.tool, tool));
  const deniesRead = await pathMatcher(project, rulesFor('Read'));
  const deniesEdit = await pathMatcher(project, rulesFor('Edit'));

  /** Claude Code applies the path rules to the operands of `cat` and the like, and to redirections. */
  function deniesFiles(command: SimpleCommand): string[] {
    const read = onlyReads(command) ? command.args.filter((arg) => existsSync(resolve(project.root, arg))) : [];
    return [...read.map(deniesRead), ...command.outputs.map(deniesEdit)].filter((text) => text !== undefined);
  }

  return (tool, subject) => {
    if (tool === 'Read') return deniesRead(subject);
    // Claude Code does not edit a file that it may not read.
    if (tool === 'Edit') return deniesEdit(subject) ?? deniesRead(subject);
    const commands = tool === 'Bash' ? simpleCommands(subject) : [];
    const spellings = [subject.trim(), ...commands.flatMap(spellingsOf)];
    const rule = rulesFor(tool).find(({ pattern = '*' }) => spellings.some((each) => matchesCommand(pattern, each)));
    return rule?.text ?? commands.flatMap(deniesFiles)[0];
  };
}

/** The command as it is written, and without wrappers such as `timeout` or the program's folder. */
const spellingsOf = ({ words, program, args }: SimpleCommand): string[] => [
  words.join(' '),
  [program, ...args].join(' '),
];

/** `rm:*` is the older form of `rm *`. Both also match a bare `rm`, and `ops:*` matches `ops:deploy`. */
function matchesCommand(pattern: string, command: string): boolean {
  const wildcard = pattern.replace(/\\([()])/g, '$1').replace(/:\*$/, ' *');
  const unquoted = (text: string): string => text.replace(/["']/g, '');
  return [pattern, wildcard, wildcard.replace(/ \*$/, '')].some((each) =>
    matchesWildcard(unquoted(each), unquoted(command)),
  );
}

/** `*` stands for any text. */
function matchesWildcard(wildcard: string, text: string): boolean {
  const literals = wildcard.split(/\*+/).map((part) => part.replace(/[\\^$.+?()[\]{}|]/g, '\\$&'));
  return new RegExp(`^${literals.join('.*')}$`, 's').test(text);
}
