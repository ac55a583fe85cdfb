/** Finds the command that a plan or a list names for verifying its work. */
import { simpleCommands } from '../../shell.ts';
import { checkOf, checksIn } from '../../toolchains/index.ts';
import type { Structure } from '../markdown/index.ts';

const TITLE = /^[\W\d]*(?:verif(?:y|ication)|validation|test(?:s|ing| plan)?|quality ?(?:gates|checks))\b[^.]{0,30}$/i;
const EVERY_TASK = /\b(?:after|before|for) (?:each|every)\b/i;
const FORBIDS = /\b(?:(?:never|not|don['’]t|without) (?:run|use|call)|skip|avoid|instead of)/i;
/** A placeholder, or a run that never ends or that rewrites files. */
const UNFIT = /<\w|[{…]|\s\.\.\.|[-:](?:watch|fix|write|update|ui)(?![a-z]{2,}-)|\s-u\b/i;

/** A sentence such as "Run `pnpm test` after each step" outweighs a section. */
export function verificationIn({ lines, headings, code }: Structure): string[] {
  const sections = headings.filter(({ text }) => TITLE.test(text));
  const sentences = lines.flatMap((source, line) => {
    const text = source.replaceAll('\u00a0', ' ');
    const isLabelled = TITLE.test(/^[^:`]*(?=:)/.exec(text)?.[0] ?? '');
    const isInSection = isLabelled || sections.some((section) => line > section.line && line < section.end);
    const parts = code.has(line) ? [`\`${text}\``] : text.split(/[.;] (?=[A-Za-z]+ )/);
    return parts.map((sentence) => ({ sentence, isInSection }));
  });
  const forEveryTask = sentences.flatMap(({ sentence }) => (EVERY_TASK.test(sentence) ? checkCommands(sentence) : []));
  const inSections = sentences.flatMap(({ sentence, isInSection }) => (isInSection ? checkCommands(sentence) : []));
  const named = forEveryTask.length > 0 ? forEveryTask : inSections;
  // A command for one test file may need a file that a later task writes.
  const whole = named.filter((command) => checksIn(command).every(({ targets }) => targets.length === 0));
  return whole.length > 0 ? whole : named;
}

/** The code spans that only test, build or lint. They will run without a prompt. */
function checkCommands(sentence: string): string[] {
  const spans = FORBIDS.test(sentence) ? [] : sentence.split('`').filter((_, index) => index % 2 === 1);
  const scripts = spans.map((span) => span.replace(/^\s*\$ |\s#.*/g, '').trim());
  return scripts.filter((script) => {
    const commands = simpleCommands(script).filter(({ program }) => program !== 'cd');
    return commands.length > 0 && !UNFIT.test(script) && commands.every((each) => checkOf(each) && !each.outputs[0]);
  });
}
