/** Keys by which an error is known again in another session. */
import { oneLine, shortHash } from '../../text.ts';

const ERROR =
  /error|exception|fatal|cannot|can't|could not|couldn't|not found|no such|missing|denied|refused|unknown|invalid|not set|required|failed to|unable/i;
/** Lines that any failure might print. */
const GENERIC =
  /^\W*(Traceback|Found \d+|\d+ (errors?|failed)|error: (could not compile|aborting)|make.*Error \d|npm (ERR!|error) (code|A complete)|at |File "|raise |throw |Command failed)/i;

/** What differs between two runs of one error: folders, positions, addresses, times and pids. Ports and codes stay. */
const INCIDENTAL =
  /(?<![\w@])(?:\w:)?(?:[\\/][^\s\\/]+)+[\\/]|(?<=\.[a-z]{1,4})(?::\d+)+|\(\d+,\d+\)|\b(?:line|pid|process) \d+|\b0x[\da-f]+|[\d.]+ ?m?s\b|\d{4}-\d\d-\d\d|\d\d:\d\d:[\d.]+|\d{6,}/g;

/** The lines that say what went wrong, the most telling first. */
export function errorLines(output: string): string[] {
  const lines = (output.length > 8000 ? `${output.slice(0, 4000)}\n${output.slice(-4000)}` : output)
    .split('\n')
    .map((line) => oneLine(line, 400));
  const telling = lines.filter((line) => ERROR.test(line) && !GENERIC.test(line) && line.split(/\W+/).length > 2);
  const named = telling.filter((line) => /\b\w*(Error|Exception|error|ERROR|fatal)\b[^:]{0,12}:/.test(line));
  return [...new Set([...named, ...telling])].slice(0, 10);
}

/** The most telling key first. An error with no telling line is known by its command and its whole output. */
export function errorKeys(command: string, output: string): string[] {
  const general = (text: string): string => text.replace(INCIDENTAL, '').toLowerCase();
  return [...errorLines(output), `${oneLine(command, 400)} ${oneLine(output.slice(-1000))}`].map((text) =>
    shortHash(general(text)),
  );
}
