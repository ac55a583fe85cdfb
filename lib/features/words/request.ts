/** Tells what a prompt asks for from what was pasted into it. */

const FENCED = /(```|~~~)[\s\S]*?(?:\1|$)|<(pasted[\w-]*)\b[^>]*>[\s\S]*?<\/\2[^>]*>/g;
/** Quoted or indented, or with the look of a terminal, a diff, a table, a log or code. */
const PASTED_LINE =
  /^(?:\s*[>$+|#@{}[❯⎿⏺•●│✓✗⨯]|\t| {2,}(?![-*\d ])| {4}|\W*(?:\w*Error|error|ERROR|WARN\w*|INFO|DEBUG|FAIL\w*|fatal|panic|Traceback)\b[^a-z]{2}|\d{4}-\d\d-\d\d|\d\d:\d\d|\S+:\d+:)|[{};]\s*$/;
/** A compiler's place or heading, npm, pytest, colour, and the logs of syslog, logfmt and a web server. */
const OUTPUT_LINE =
  /^(?:\S+\.\w+(?::\d+:\d+ |\(\d+,\d+\))| +\d+:\d+ | *--> |error\[|npm (?:WARN|ERR!|warn|error|notice) |E {3}|={4}|-{4}|.\[[\d;]+m|[A-Z][a-z]{2} +\d+ \d\d:|\w+=\S+ \w+=|\d+(?:\.\d+){3} - )/;
const LONG_QUOTE = /"[^"]{60,}"|“[^”]{60,}”/g;
const LINK = /\bhttps?:\/\/\S+/g;
/** People type a few lines. What goes on for longer after a colon or an empty line was brought from elsewhere. */
const MAX_TYPED_CHARS = 300;
const MAX_CHARS = 20_000;

export function requestIn(prompt: string): string {
  const text = prompt.length > MAX_CHARS ? `${prompt.slice(0, 2000)}\n\n${prompt.slice(-2000)}` : prompt;
  const lines = text.replace(FENCED, '\n').replace(LONG_QUOTE, ' ').replace(LINK, ' ').split(/\r?\n/);
  const prose = lines
    .filter((line) => !PASTED_LINE.test(line) && (lines.length === 1 || !OUTPUT_LINE.test(line)))
    .join('\n')
    .trim();
  const [opening = '', ...rest] = prose.split(/:\s*\n\s*|: (?=["A-Z])|\n\s*\n/);
  if (prose.length - opening.length <= MAX_TYPED_CHARS) return prose.slice(0, 2000);
  // The request may also follow what was pasted.
  const closing = rest.at(-1) ?? '';
  const isAsking = closing.length <= MAX_TYPED_CHARS / 2 && /\?$|^(?:please|can|could|now|so)\b/i.test(closing);
  return `${opening.slice(0, 2000)}\n${isAsking || !/[a-z]/i.test(opening) ? closing : ''}`.trim();
}
