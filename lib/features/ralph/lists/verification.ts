/** Finds the command that a list or plan names for verifying its work. */
import { simpleCommands } from '../../../shell.ts';
import { checkOf, checksIn } from '../../../toolchains/index.ts';
import { parseMarkdown } from '../../markdown/index.ts';

const SECTION =
  /^[\W\d]*(?:verif(?:y|ication)|validation|test(?:s|ing| plan)?|quality ?(?:gates|checks))\b[^.]{0,30}$/i;
const EVERY_TASK = /\b(?:after|before|for) (?:each|every)\b/i;
const FORBIDS = /\b(?:(?:never|not|don['’]t|without) (?:run|use|call)|skip|avoid|instead of)/i;
/** A placeholder, or a run that never ends or that rewrites files. */
const UNFIT = /<\w|[{…]|\s\.\.\.|[-:](?:watch|fix|write|update|ui)(?![a-z]{2,}-)|\s-u\b/i;

/** `rules` is Markdown. A sentence such as "Run `pnpm test` after each step" outweighs a section. */
export async function verificationIn(rules: string): Promise<string | undefined> {
  const { lines, headings, code } = await parseMarkdown(rules);
  const sentences = lines.flatMap((text, line) => text.split(/[.;] (?=[A-Za-z]+ )/).map((text) => ({ text, line })));
  const sections = headings.filter(({ text }) => SECTION.test(text));
  const isInSection = (line: number): boolean =>
    sections.some((section) => line > section.line && line < section.end) || SECTION.test(labelOf(lines[line]));
  const commandsIn = ({ text, line }: { text: string; line: number }): string[] => {
    const spans = code.has(line) ? [text.replace(/^\s*\$ |\s#.*/g, '')] : (text.match(/`[^`]+`/g) ?? []);
    return FORBIDS.test(text) ? [] : spans.map((span) => span.replace(/^`|`$/g, '').trim()).filter(onlyChecks);
  };
  const forEveryTask = sentences.filter(({ text }) => EVERY_TASK.test(text)).flatMap(commandsIn);
  const named =
    forEveryTask.length > 0 ? forEveryTask : sentences.filter(({ line }) => isInSection(line)).flatMap(commandsIn);
  // A command for one test file may need a file that a later task writes.
  const whole = named.filter((command) => checksIn(command).every(({ targets }) => targets.length === 0));
  return allOf(whole.length > 0 ? whole : named);
}

/** One command that passes if all of these do. */
export function allOf(commands: string[]): string | undefined {
  const all = [...new Set(commands)];
  return all.length > 1 ? all.map((command) => `(${command})`).join(' && ') : all[0];
}

const labelOf = (line = ''): string => /^[^:`]*(?=:)/.exec(line)?.[0] ?? '';

/** It will run without a prompt, so each of its parts has to test, build or lint. */
function onlyChecks(script: string): boolean {
  const commands = simpleCommands(script).filter(({ program }) => program !== 'cd');
  return commands.length > 0 && !UNFIT.test(script) && commands.every((each) => checkOf(each) && !each.outputs.length);
}
