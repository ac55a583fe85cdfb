/** Keeps the text of a file that the user's rules deny out of what the model hears from a checker. */
import { readText } from '../../files/text-file.ts';
import type { Project } from '../../project.ts';
import { openGate, ruleAgainstOutput } from '../permissions/index.ts';
import type { Diagnostic, Job, Report } from './checker.ts';

const withheld = (rule: string): string => `(message withheld by the permission rule ${rule})`;

/** An error in a denied file keeps only its place. `errors` are some of the report's. */
export async function withholdErrors(
  errors: Diagnostic[],
  { errors: all, covered = [] }: Report,
  { checker, cwd }: Job,
  project: Project,
): Promise<Diagnostic[]> {
  if (errors.length === 0) return errors;
  const denies = await openGate(project);
  // In output of an unknown format, a file's name and its lines can stand anywhere.
  const unplaced = all.flatMap(({ file, message }) => (file ? [] : message)).join('\n');
  const unplacedRule = ruleAgainstOutput(denies, unplaced, cwd);
  const sources = covered.filter((file) => denies('Read', file)).map(readText);
  // Python's checkers put a type in double quotes and a string in single quotes. The others do the reverse.
  const strings = checker === 'mypy' || checker === 'pyright' ? /'([^']+)'/g : /"([^"]+)"/g;
  return errors.map((error) => {
    const rule = error.file ? denies('Read', error.file) : unplacedRule;
    if (rule) return { ...error, message: withheld(rule) };
    // An error in another file can quote a denied file's string, as the type of a constant that it imports.
    const hide = (quoted: string, text: string): string =>
      sources.some((source) => hasString(source, text)) ? quoted.replace(text, '…') : quoted;
    return { ...error, message: error.message.replace(strings, hide) };
  });
}

/** A checker cuts a long string short, and ends it with an ellipsis. */
function hasString(source: string | undefined, text: string): boolean {
  const start = text.replace(/(…|\.{3})$/, '');
  return ['"', "'", '`'].some((quote) => source?.includes(quote + start + (start === text ? quote : '')));
}

/** The reason why a checker gave no report can hold its raw output. */
export async function withholdReason(reason: string, { cwd, site }: Job, project: Project): Promise<string> {
  const denies = await openGate(project);
  const rule = ruleAgainstOutput(denies, reason, cwd) ?? ruleAgainstOutput(denies, reason, site.root);
  return rule ? `gave no usable report ${withheld(rule)}` : reason;
}
