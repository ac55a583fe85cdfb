/** Edits the list that a flat ESLint config exports. ESLint 9 has no other place for an ignore pattern. */
import { lineEnding } from '../../../lib/files/text-file.ts';

export const ESLINT_ITEM = "{ ignores: ['**/.claude/hookline/'] },";

const EXPORT = String.raw`^(?:export default|module\.exports =) `;
/** An array, or a helper such as `defineConfig` or `tseslint.config` that takes configs or an array of them. */
const LIST = String.raw`(?:\[|(?:defineConfig|\w+\.config)\(\[?)`;

/** Where the list's first item starts. Nothing if the config computes its list in another way. */
export function listStart(code: string): number | undefined {
  const variable = new RegExp(String.raw`${EXPORT}(\w+);?\s*$`, 'm').exec(code)?.[1];
  const lead = variable ? `^const ${variable}(?:: [^=]+)? = ` : EXPORT;
  const match = new RegExp(lead + LIST, 'm').exec(code);
  return match ? match.index + match[0].length : undefined;
}

/** The project may lint or format this file too, so the item follows its quotes and its indentation. */
export function addToEslintList(code: string): string {
  const start = listStart(code);
  if (start === undefined) return code;
  const item = code.split('"').length > code.split("'").length ? ESLINT_ITEM.replaceAll("'", '"') : ESLINT_ITEM;
  const indent = /^\r?\n([ \t]*)/.exec(code.slice(start))?.[1];
  const added = indent === undefined ? `${item} ` : lineEnding(code) + indent + item;
  return code.slice(0, start) + added + code.slice(start);
}

export function takeFromEslintList(code: string): string {
  const item = String.raw`\{ ignores: \[['"]\*\*/\.claude/hookline/['"]\] \},`;
  return code.replace(new RegExp(String.raw`\r?\n[ \t]*${item}(?=\r?\n)|${item} ?`), '');
}
