/** JSON that people write: comments and trailing commas are fine, and an error names its line. */
import type { ParseError } from 'jsonc-parser';
import { type Fields, isFields, parseFields } from '../values.ts';
import { jsoncParser } from './parsers.cjs';
import { readText } from './text-file.ts';

/** The object in `file`; nothing if there is no such file. */
export function readJsonc(file: string): Fields | undefined {
  const text = readText(file);
  return text === undefined ? undefined : parseJsonc(text, file);
}

export function parseJsonc(text: string, file: string): Fields {
  const plain = parseFields(text);
  if (plain) return plain;

  const { parse, printParseErrorCode } = jsoncParser();
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    // `recovered` is what the parser could still make out.
    throw Object.assign(new Error(`${file}:${line} is not valid JSON (${cause.toLowerCase()})`), { recovered: value });
  }
  if (value !== undefined && !isFields(value)) throw new Error(`${file} must hold a JSON object`);
  return value ?? {};
}
