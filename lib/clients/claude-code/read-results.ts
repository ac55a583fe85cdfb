/** The results of a Read and of `cat`, as the client shapes them. */
import { readText } from '../../files/text-file.ts';
import { asFields, asText, type Fields } from '../../values.ts';

/** What the model sees of a command's output when the client saves it to a file. */
const PREVIEW_CHARS = 2000;
/** One Read gives at most 2,000 lines, and about 25,000 tokens. */
const MAX_READ = { lines: 2000, chars: 100_000 };

const resultText = ({ file, stdout }: Fields): string => asText(asFields(file).content ?? stdout);

/** Whether the result holds this file, or its start. A result that something else has rewritten is left as it is. */
export function showsFile(response: Fields, file: string): boolean {
  const shown = resultText(response);
  const source = readText(file) ?? '';
  if (!shown) return false;
  if (source.startsWith(shown)) return true;
  // The tools differ from us in line endings and encodings, and `cat -n` adds numbers.
  const bare = (text: string): string => text.replace(/^ *\d+\t|[^!-~]/gm, '');
  return bare(source).startsWith(bare(shown));
}

export const charsShown = (response: Fields): number =>
  response.persistedOutputPath ? PREVIEW_CHARS : resultText(response).length;

/** Dense code has more tokens than its size suggests. */
const SAFE_READ_CHARS = 75_000;

/** How to Read all of a file. The client refuses a range that is too long, so a long file takes several. */
export function wayToWhole(file: string, lines: number, response: Fields = {}): string {
  const { truncatedByTokenCap, numLines } = asFields(response.file);
  const estimate = Math.floor((lines * SAFE_READ_CHARS) / (readText(file) ?? '').length);
  // A Read has shown how much fits.
  const fitting = truncatedByTokenCap ? Number(numLines) : lines;
  const limit = response.file ? fitting : estimate;
  return limit >= lines ? `with offset 1 and limit ${lines}` : `in parts, from offset 1 with limit ${limit}`;
}

/** The same result, with `text` for its contents. */
export function withText(response: Fields, text: string): Fields {
  const { persistedOutputPath, persistedOutputSize, ...rest } = response;
  if (!response.file) return { ...rest, stdout: text };
  const { truncatedByTokenCap, ...file } = asFields(response.file);
  return { ...rest, file: { ...file, content: text, numLines: text.split('\n').length } };
}

/** The result that a Read of the whole file has. */
export function wholeFile(filePath: string): Fields {
  const content = (readText(filePath) ?? '').replaceAll('\r\n', '\n');
  const numLines = content.split('\n').length;
  return { type: 'text', file: { filePath, content, numLines, startLine: 1, totalLines: numLines } };
}

/** The lines that a Read with this input gives, counted from 1, and their size. */
export function linesOfRead(source: string, { offset, limit }: Fields): { first: number; last: number; chars: number } {
  const first = Math.max(1, Number(offset ?? 1));
  const lines = source.split('\n').slice(first - 1, first - 1 + Number(limit ?? MAX_READ.lines));
  return { first, last: first + lines.length - 1, chars: Math.min(MAX_READ.chars, lines.join('\n').length) };
}
