/** Which of a file's definitions an agent is after. */
import type { CodeSymbol } from '../syntax/index.ts';
import type { Interests } from '../transcript/index.ts';

/** A name that more definitions share, such as `__init__`, points at none of them, unless their type is named too. */
const MAX_NAMESAKES = 2;

/** The most plainly wanted first: those of the last search, then of the task and the requests. */
export function wantedSymbols(symbols: CodeSymbol[], { search, prose }: Interests): CodeSymbol[] {
  const searched = wordsIn(search.replace(/\\\w/g, ' '));
  const mentioned = prose.flatMap(wordsIn);
  const asCode = mentioned.filter((word) => looksLikeCode(word) || prose.some((text) => isMarkedAsCode(word, text)));
  // "Fix tokenize" names a function, but a short everyday word is a coincidence.
  const asWords = mentioned.filter((word) => word.length >= 5);

  const names = new Set([...searched, ...asCode, ...asWords]);
  return [...names].flatMap((name) => {
    const namesakes = symbols.filter((symbol) => symbol.name === name && symbol.end > symbol.start);
    const ofNamedType = namesakes.filter(({ parent }) => parent && names.has(parent));
    const meant = ofNamedType.length > 0 ? ofNamedType : namesakes;
    if (meant.length <= MAX_NAMESAKES) return meant;
    // Namesakes in one scope are overloads, and their implementation comes last.
    const areOverloads = new Set(meant.map(({ parent }) => parent)).size === 1;
    return areOverloads ? meant.slice(-1) : [];
  });
}

/** The words of a path name files, not definitions. */
function wordsIn(text: string): string[] {
  return [...new Set(text.replace(/\S*\/\S*/g, ' ').match(/[\w$\u00c0-\u1fff]+/g))];
}

const looksLikeCode = (word: string): boolean => /.[A-Z\d_]|^[_$]/.test(word);

const isMarkedAsCode = (word: string, text: string): boolean =>
  [`\`${word}\``, `${word}(`, `.${word}`, `function ${word}`, `${word} function`].some((form) => text.includes(form));
