/** What a command line does with a check's exit code and output, and so how far each can be believed. */
import type { SimpleCommand } from '../../shell.ts';

export interface Sequel {
  /** The call's exit code is 0 only if the check's is. */
  keepsExitCode: boolean;
  /** The check's exit code, as the next command printed it. */
  echoedCode?: number;
  /** Its output went to a file, or it was left running. */
  isUnheard: boolean;
  /** A filter may have dropped the lines that tell of a failure. */
  isCut: boolean;
}

const QUOTED = /"(?:\\.|[^"\\])*"|'[^']*'/gs;
/** What `echo "exit: $?"` prints. */
const EXIT_CODE = /^[^\w\n]*(?:(?:\w+[ _-])?(?:exit|rc|status|code)[a-z_ ]*[^\w\n]*)?(\d{1,3})[^\w\n]*$/gim;

/** `check` is one of `parts`, which are the commands of `line`. */
export function sequelOf(check: SimpleCommand, parts: SimpleCommand[], line: string, output: string): Sequel {
  const end = check.argumentSpan?.end ?? line.lastIndexOf(check.program);
  const rest = line.slice(end).replace(QUOTED, '_').trimEnd();
  const pipe = pipeAfter(check);
  const following = parts[parts.indexOf(pipe.at(-1) ?? check) + 1];
  const echoesCode = (pipe.length ? /PIPESTATUS/i : /\$\?/).test(following?.args.join(' ') ?? '');
  const echoed = echoesCode ? [...output.slice(-60_000).matchAll(EXIT_CODE)].at(-1)?.[1] : undefined;
  return {
    keepsExitCode: !/[|;\n]|(?<![&>])&(?![&>])/.test(rest),
    echoedCode: echoed ? Number(echoed) : undefined,
    isUnheard: /^[^|;\n]*>\s*[^&\s]|&$/.test(rest),
    isCut: pipe.some((filter) => mayHideFailures(filter, output)),
  };
}

const pipeAfter = ({ next }: SimpleCommand): SimpleCommand[] => (next ? [next, ...pipeAfter(next)] : []);

/** A `head` that had more to show, a search for something other than failures, or a count. */
function mayHideFailures({ program, args }: SimpleCommand, output: string): boolean {
  const line = args.join(' ');
  // The client trims blank lines from both ends.
  if (program === 'head') return output.split('\n').length + 2 >= Number(/\d+/.exec(line)?.[0] ?? 10);
  const isSearch = program === 'grep' || program === 'rg';
  if (isSearch && args.includes('-c')) return true;
  // A summary that counts the passes counts the failures too.
  if (isSearch) return !/fail|error|(?:^| )-\w*v/i.test(line) && !/\d passed/.test(output);
  return program === 'wc';
}
