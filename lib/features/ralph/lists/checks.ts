/** Finds a task's `check:`. It will run without a prompt, so whatever could be prose is not a command. */

/** `check:` opens a line, or follows punctuation. In "a health check: `/healthz`" it does neither. */
const LABEL = /(?:^(?:[-*+] )?|[(,;—–|] ?| - )\*{0,2}([Cc])heck\*{0,2}:\*{0,2}\s*/;
/** What may follow the command: nothing, the end of its brackets, or a dependency. */
const QUOTED = /^`([^`]+)`(?:[\s.*|]*$|\)|[,;]? ?\(?depends)/i;
const PROGRAM =
  /^(?:\w+=\S|\.{1,2}\/|\S+ --?[a-z]|(?:npm|npx|pnpm|yarn|bunx?|node|deno|tsc|tsx|jest|vitest|eslint|make|just|task|cargo|go|python3?|pytest|uv|poetry|tox|ruff|mypy|mvn|gradle|dotnet|swift|mix|bundle|rake|rspec|ruby|php|phpunit|composer|cmake|ctest|bazel|flutter|dart|docker|git|sh|bash|cd|cat|ls|grep|curl|touch|echo|exit|true|false)(?: |$))/;
const PROSE =
  /\s(?:the|that|an?|is|are|it|to|sure|should|must|exists?|pass(?:es)?|works?|succeeds|returns|shows|and|has)(?=[\s.]|$)/;

export function checksIn(lines: string[]): { check?: string; oddities: string[] } {
  const commands: string[] = [];
  const oddities: string[] = [];
  for (const label of lines.flatMap((line) => [LABEL.exec(line.trim())].filter((match) => match !== null))) {
    const rest = label.input.slice(label.index + label[0].length);
    const isLowerCase = label[1] === 'c';
    const command = QUOTED.exec(rest)?.[1]?.trim() ?? (isLowerCase ? bareCommand(rest, label) : undefined);
    // "Check: `src/app.ts`" asks for a look at a file.
    if (command && (isLowerCase || !/^(?!\.\/)(?=\S*$).*[./]/.test(command))) commands.push(command);
    else if (isLowerCase || rest.startsWith('`'))
      oddities.push('A "check:" reads as prose and will not run (a command stands alone, as in check: `npm test`)');
  }
  return { check: allOf(commands), oddities };
}

/** Without backticks it has to fill its line or its brackets, and to read as a command. */
function bareCommand(rest: string, label: RegExpExecArray): string | undefined {
  const isInBrackets = label[0].startsWith('(') && rest.endsWith(')');
  if ((label.index > 0 && !isInBrackets) || rest.includes('`')) return undefined;
  const command = isInBrackets ? rest.slice(0, -1).trim() : rest;
  return PROGRAM.test(command) && !PROSE.test(command.replace(/"[^"]*"|'[^']*'/g, '')) ? command : undefined;
}

/** One command that passes if all of these do. */
export function allOf(commands: string[]): string | undefined {
  const all = [...new Set(commands)];
  return all.length > 1 ? all.map((command) => `(${command})`).join(' && ') : all[0];
}
