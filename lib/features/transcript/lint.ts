/** Finds the lint rules that a command's output says were broken. */
import { printable } from '../../text.ts';

export interface BrokenRule {
  rule: string;
  /** What the linter said the first time. */
  message: string;
}

const FILE = String.raw`(?<file>\S+\.\w+)`;
const PLACE = String.raw`${FILE}:\d+(?::\d+)?:?`;
const CODE = String.raw`(?<rule>[A-Z]{1,5}\d{3,4})`;
const NAME = String.raw`(?<rule>[@a-zA-Z][\w@/-]{2,})`;

/** The ways in which linters lay out a finding. One without a file stands under a line that names it. */
const LAYOUTS = [
  // A code before the message: ruff, flake8, markdownlint.
  String.raw`^${PLACE} \[?${CODE}(?:/\S+|\])? (?:\[\*\] )?(?<message>.+)`,
  String.raw`^${CODE} (?:\[\*\] )?(?<message>.+)\n +--> ${PLACE}`,
  String.raw`^ +\d+:\d+ +${CODE} (?:\[\*\] )?(?<message>.+)`,
  // RuboCop.
  String.raw`^${PLACE} [CWE]: (?:\[\w+\] )?(?<rule>\w+/\w+): (?<message>.+)`,
  // A name after the message: golangci-lint, pylint, staticcheck, shellcheck, clang-tidy. A failed test's line has no
  // column, and is indented in Go. mypy puts two spaces before the name, and pylint's E and F are errors of the program.
  String.raw`^(?=\S+(?:\.go:\d+|:\d+:\d+):)${PLACE} (?![EF]\d{4}:)(?<message>.+ .*\S) [(\[]${NAME}[)\]]$`,
  // ESLint and stylelint.
  String.raw`^ +\d+:\d+ +(?:error|✖) +(?<message>\S.*\S) {2,}${NAME}$`,
  // Biome.
  String.raw`^${PLACE} (?<rule>lint/\w+/\w+).*\n\s+[×✖!⚠] (?<message>.+)`,
  // Clippy.
  String.raw`^error: (?<message>.+)\n +--> ${PLACE}(?:\n[ \d.].*){1,30}?rust-clippy/\S+#(?<rule>\w+)`,
];

/** Code that does not compile yet is work in progress, and breaks no convention. */
const COMPILER =
  /^(?:typecheck|compile|syntax(?:-error)?|no-undef|lint\/\w+\/noUndeclaredVariables|E999|E902|F821|TS\d+)$/;
/** What mise, concurrently, Turborepo, pnpm and Compose put before each line of a task. */
const LABEL = /^(?:\[[\w:.-]+\]|[\w@/.-]+[: ](?:lint|check)[\w:-]*:|[a-z][\w-]* +\|)(?: |$)/gm;
const MAX_CHARS = 30_000;
const MAX_LINE_CHARS = 400;

/** Only findings in a file that `counts` are given. */
export function brokenRules(output: string, counts = (_file: string): boolean => true): BrokenRule[] {
  const lines = printable(output).slice(0, MAX_CHARS).replace(LABEL, '').split('\n');
  const text = lines.filter((line) => line.length <= MAX_LINE_CHARS).join('\n');
  if (!/:\d/.test(text)) return [];
  const messages = new Map<string, string>();
  for (const layout of LAYOUTS) {
    for (const { index, groups = {} } of text.matchAll(new RegExp(layout, 'gm'))) {
      const { rule = '', message = '', file = headingAbove(text, index) } = groups;
      // A linter that holds many checks names the one first, as in "G304: Potential file inclusion (gosec)".
      const [lead = '', check] = /^([A-Z]+\d{3}|[a-z]+(?:[A-Z-]\w+)+): /.exec(message) ?? [];
      const name = check ? `${rule} ${check}` : rule;
      if (!COMPILER.test(rule) && !messages.has(name) && counts(file)) messages.set(name, message.slice(lead.length));
    }
  }
  return [...messages].map(([rule, message]) => ({ rule, message }));
}

function headingAbove(text: string, index: number): string {
  const lines = text.slice(0, index).split('\n');
  return lines.findLast((line) => /^\S/.test(line))?.replace(/:$/, '') ?? '';
}
