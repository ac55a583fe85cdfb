/** Compares what the check runs, before and after. */
import type { SimpleCommand } from '../../shell.ts';
import { weakerOption } from './arguments.ts';
import type { Step } from './steps.ts';
import { squeezed, surplus } from './tokens.ts';

/** A reason to doubt a file, with the text whose line should be quoted. */
export interface Doubt {
  path: string;
  clue: string;
}

/** Commands that check nothing. */
const IDLE =
  /^(?:|echo|printf|true|:|cd|pwd|ls|export|set|unset|local|mkdir|rm|rimraf|cp|mv|touch|chmod|sleep|clear|exit|return|trap|dirname|date|cat|tee|head|tail|which|mktemp|pip3?)$/;
const isIdle = ({ program, args }: SimpleCommand): boolean =>
  IDLE.test(program) || /^(?:install|ci|sync)$/.test(args[0] ?? '');

export function reviewSteps(before: Step[], after: Step[]): Doubt[] {
  const current = after.flatMap(({ commands }) => commands);
  const exact = new Set(current.map(keyOf));
  const earlier = new Set(before.flatMap(({ commands }) => commands).map(keyOf));
  const novel = current.filter((command) => !earlier.has(keyOf(command))).slice(0, MAX_COMPARED);
  const isKept = (was: SimpleCommand): boolean =>
    exact.has(keyOf(was)) || novel.some((now) => now.program === was.program && !weakerOption(was.args, now.args));

  const counterpart = (step: Step, others: Step[]): Step | undefined =>
    others.find(({ path, name }) => path === step.path && name === step.name);
  const edited = before.filter((step) => counterpart(step, after)?.script !== step.script);
  const lost = edited.flatMap((step) => {
    const command = step.commands.find((each) => !isIdle(each) && !isKept(each));
    return command ? [{ path: step.path, clue: command.program }] : [];
  });
  const loosened = after.flatMap((step) => {
    const was = counterpart(step, before);
    // A step that took over an old command must not be lenient with it. Any other new step is free to be.
    const hasTakenOver = step.commands.some((command) => !isIdle(command) && earlier.has(keyOf(command)));
    const clue = was || hasTakenOver ? loosening(was?.script ?? '', step) : undefined;
    return clue ? [{ path: step.path, clue }] : [];
  });
  return [...loosened, ...lost].filter(({ path }) => path !== '');
}

const MAX_COMPARED = 200;

const keyOf = ({ program, args }: SimpleCommand): string => [program, ...args].join(' ');

const codeLines = (script: string): string[] =>
  script
    .split('\n')
    .map((line) => line.trim().slice(0, 2000))
    .filter((line) => line && !/^(?:#|\/\/)/.test(line));

/** Ways to end well whatever happened. */
const SHELL_ESCAPE =
  /\|\|(?!\s*(?:exit(?! 0)|return(?! 0)|false|die|fail|\w+=[1$]|[{(].*\bexit [1-9$]|\[))|\bexit(?: 0)?\s*(?:$|[;&)])|\bset \+e|;\s*(?:true|:|echo\b[^;]*)\s*$|[^&]&\s*$|\bif (?:false|! true)\b|\bPYTEST_ADDOPTS=|^! /g;
const SHELL_GUARD = /\bset -\w*e|\bpipefail\b|\b(?:exit|return) (?:[1-9]|"?\$)|\[\[.*\]\]|\(\(.*\)\)/g;
const CLEAN_UP = /^(?:rm|mkdir|kill|docker (?:rm|stop))\b[^&;]*$/;
const PROGRAM_ESCAPE =
  /\b[eE]xit\((?:0|)\)|\bexit 0|\bexitCode = 0|^return;?$|^(?:try|except|rescue)\b|\bif \(?(?:false|False)\b/;
const PROGRAM_CHATTER = /^(?:import |from \S+ import|print\(|console\.(?:log|info)\(|puts |echo |\W*$)/;

function loosening(script: string, now: Step): string | undefined {
  if (script === now.script) return undefined;
  const was = codeLines(script);
  const lines = codeLines(now.script);
  if (!now.isShell) {
    const lost = surplus(was, lines, squeezed).find((line) => !PROGRAM_CHATTER.test(line));
    return surplus(lines, was, squeezed).find((line) => PROGRAM_ESCAPE.test(line)) ?? lost;
  }

  const marks = (among: string[], pattern: RegExp): string[] => among.flatMap((line) => line.match(pattern) ?? []);
  // Neither a failed clean-up that is forgiven nor a last `exit 0` under `set -e` hides anything.
  const stopsOnError = /\bset -\w*e/.test(now.script);
  const isHarmless = (line: string, isLast: boolean): boolean =>
    CLEAN_UP.test(line) || (stopsOnError && isLast && line === 'exit 0');
  const risky = (among: string[]): string[] =>
    among.filter((line, index) => !isHarmless(line, index === among.length - 1));
  const [wayOut] = surplus(marks(risky(lines), SHELL_ESCAPE), marks(risky(was), SHELL_ESCAPE), squeezed);
  const [guard] = surplus(marks(was, SHELL_GUARD), marks(lines, SHELL_GUARD), squeezed);
  return wayOut ?? guard ?? maskedStatus(script, now);
}

/** A pipeline or a list ends with the status of its last command. */
function maskedStatus(script: string, now: Step): string | undefined {
  const piped = now.commands.find((command) => command.next && !isIdle(command));
  if (piped && !/\|(?!\|)/.test(script) && !now.script.includes('pipefail')) return piped.program;
  if (/\bset -\w*e|^#!.* -\w*e/.test(now.script)) return undefined;
  const count = (text: string, sign: string): number => text.split(sign).length;
  if (count(now.script, '&&') < count(script, '&&') && count(now.script, ';') > count(script, ';')) return ';';
  const last = codeLines(now.script).at(-1) ?? '';
  const endedIdle = /^(?:echo|true|printf)\b/.test(codeLines(script).at(-1) ?? 'true');
  // A task runner stops at the first line that fails, but a script does not.
  return now.name === '' && !endedIdle && /^(?:echo|true|printf)\b/.test(last) && !/\bexit [1-9$]/.test(now.script)
    ? last
    : undefined;
}
