/** Finds a task's `check:`. It will run without a prompt, so whatever could be prose is not a command. */
import { allOf } from './verification.ts';

export interface Checks {
  check?: string;
  oddities: string[];
}

/** `check:` opens a line, or follows punctuation. In "a health check: `/healthz`" it does neither. */
const LABEL = /(?:^(?:[-*+] )?|[(,;—–|] ?| - )\*{0,2}([Cc])heck\*{0,2}:\*{0,2}\s*/;
/** What may follow the command: nothing, the end of its brackets, or a dependency. */
const AFTER = /^(?:[\s.*|]*$|\)|[,;]? ?\(?depends)/i;
const PROGRAM =
  /^(?:\w+=\S|\.{1,2}\/|\S+ --?[a-z]|(?:npm|npx|pnpm|yarn|bunx?|node|deno|tsc|tsx|jest|vitest|eslint|make|just|task|cargo|go|python3?|pytest|uv|poetry|tox|ruff|mypy|mvn|gradle|dotnet|swift|mix|bundle|rake|rspec|ruby|php|phpunit|composer|cmake|ctest|bazel|flutter|dart|docker|git|sh|bash|cd|cat|ls|grep|curl|touch|echo|exit|true|false)(?: |$))/;
const PROSE =
  /\s(?:the|that|an?|is|are|it|to|sure|should|must|exists?|pass(?:es)?|works?|succeeds|returns|shows|and|has)(?=[\s.]|$)/;

export function checksIn(lines: string[]): Checks {
  const commands = new Set<string>();
  const oddities: string[] = [];
  for (const line of lines.map((each) => each.trim())) {
    const label = LABEL.exec(line);
    if (!label) continue;
    const rest = line.slice(label.index + label[0].length);
    const isLowerCase = label[1] === 'c';
    const command = rest.startsWith('`') ? quoted(rest, isLowerCase) : isLowerCase && bare(rest, label);
    if (command) commands.add(command);
    else if (isLowerCase || rest.startsWith('`')) {
      oddities.push('A "check:" reads as prose and will not run (a command stands alone, as in check: `npm test`)');
    }
  }
  return { check: allOf([...commands]), oddities };
}

function quoted(rest: string, isLowerCase: boolean): string | undefined {
  const [whole = '', command = ''] = /^`([^`]+)`/.exec(rest) ?? [];
  // "Check: `src/app.ts`" asks for a look at a file.
  const namesFile = !isLowerCase && !/\s/.test(command) && /[./]/.test(command) && !command.startsWith('./');
  return AFTER.test(rest.slice(whole.length)) && !namesFile ? command.trim() : undefined;
}

/** Without backticks it has to fill its line or its brackets, and to read as a command. */
function bare(rest: string, label: RegExpExecArray): string | undefined {
  const isInBrackets = label[0].startsWith('(') && rest.endsWith(')');
  if ((label.index > 0 && !isInBrackets) || rest.includes('`')) return undefined;
  const command = isInBrackets ? rest.slice(0, -1).trim() : rest;
  const unquoted = command.replace(/"[^"]*"|'[^']*'/g, '');
  return PROGRAM.test(command) && !PROSE.test(unquoted) ? command : undefined;
}
