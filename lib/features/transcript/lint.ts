/** Finds the lint rules that a command's output says were broken. */

export interface BrokenRule {
  rule: string;
  /** What the linter said the first time. */
  message: string;
}

const PLACE = String.raw`\S+\.\w+:\d+(?::\d+)?:?`;
const NAME = String.raw`[@a-zA-Z][\w@/-]{2,}`;

/** The ways in which linters lay out a finding. */
const LAYOUTS = [
  // A code before the message: ruff, flake8, markdownlint.
  String.raw`^${PLACE} (?<rule>[A-Z]{1,5}\d{3,4})(?:/\S+)? (?:\[\*\] )?(?<message>.+)`,
  String.raw`^(?<rule>[A-Z]{1,5}\d{3,4}) (?:\[\*\] )?(?<message>.+)\n +--> `,
  // RuboCop.
  String.raw`^${PLACE} [CWE]: (?:\[\w+\] )?(?<rule>\w+/\w+): (?<message>.+)`,
  // A name after the message: golangci-lint, pylint, staticcheck, shellcheck, clang-tidy, mypy.
  String.raw`^${PLACE} (?<message>.+ .+) [(\[](?<rule>${NAME})[)\]]$`,
  // ESLint and stylelint.
  String.raw`^ +\d+:\d+ +(?:error|✖) +(?<message>\S.*\S) {2,}(?<rule>${NAME})$`,
  // Biome.
  String.raw`^${PLACE} (?<rule>lint/\w+/\w+).*\n\s+[×✖!] (?<message>.+)`,
  // Clippy.
  String.raw`^error: (?<message>.+)(?:\n[ \d].*){1,20}?rust-clippy/\S+#(?<rule>\w+)`,
];

/** Code that does not compile yet is work in progress, and breaks no convention. */
const COMPILER =
  /^(?:typecheck|compile|syntax(?:-error)?|no-undef|undefined-variable|E999|F821|E0\d{3}|TS\d+|name-defined|attr-defined|arg-type|call-arg|assignment|return-value|union-attr|misc)$/;
const MAX_CHARS = 20_000;
const MAX_LINE_CHARS = 400;

export function brokenRules(output: string): BrokenRule[] {
  if (!/:\d/.test(output)) return [];
  const lines = output.slice(0, MAX_CHARS).split(/\r?\n/);
  const text = lines.filter((line) => line.length <= MAX_LINE_CHARS).join('\n');
  const messages = new Map<string, string>();
  for (const layout of LAYOUTS) {
    for (const { groups: { rule = '', message = '' } = {} } of text.matchAll(new RegExp(layout, 'gm'))) {
      // A linter that holds many checks names the one first, as in "G304: Potential file inclusion (gosec)".
      const [lead = '', check] = /^([A-Z]+\d{3}|[a-z]+(?:[A-Z-]\w+)+): /.exec(message) ?? [];
      const name = check ? `${rule} ${check}` : rule;
      if (!COMPILER.test(rule) && !messages.has(name)) messages.set(name, message.slice(lead.length));
    }
  }
  return [...messages].map(([rule, message]) => ({ rule, message }));
}
