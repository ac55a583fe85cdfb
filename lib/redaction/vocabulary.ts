/** Words that often follow a label and are nobody's password. */

/** Spelt out as text, because a set costs time to build and is rarely needed. */
const ORDINARY = `
a an the this that these those it its my our your their his her any all some each every both one two same other another
and or but not nor if so as at by for from in into of on to via with without per then than when where which what how why
is are was were be been has have had do does did can will would should must may just only also still now always never
again here there too very already instead later first last next once before after below above inside
new old empty blank wrong right correct incorrect valid invalid weak strong short long safe unsafe secure insecure fine
good bad ok okay optional mandatory present absent unknown unique secret private public plain plaintext cleartext clear
required expired hashed encrypted missing changed stored saved masked hidden set unset reset sent shown given known kept
broken gone lost stale ready random visible sensitive different necessary enabled disabled default auto read write
flag flags option options argument arguments parameter param params field fields input inputs prompt form page screen
file files path value values data text name type header body payload result response request config settings env
variable column entry item user users account email login logout auth flow manager policy rules hash length strength
check change recovery support grant mode store storage vault keychain keyring stdin bcrypt scrypt provider
await async yield return function lambda typeof require import self super raw arg args val res req resp ctx tok pwd pw
password passwords pass token tokens key keys credentials jwt id code command client server cached candidate combo combos combination pair verified works fails needs uses
`;

const ORDINARY_ENDING = /^[a-z-]{3,}(?:ed|ing|[bdeltsu]ly|tion|sion|ment|able|ible|less|ness|ity|ive|ory)$/;

const TYPE =
  /^&?(?:str|string|text|bytes?|char|varchar|bool|boolean|int|integer|number|float|long|any|unknown|never|void|object|dict|list|symbol|buffer|date|uuid|[uif]\d{1,3}|u?int\d{1,2}(?:array)?)(?:\[\]?)?[?!]?$/i;

let ordinaryWords: Set<string> | undefined;

/** `byEnding` also counts words that end as English participles and abstract nouns do. */
export function isOrdinaryWord(word: string, { byEnding = true } = {}): boolean {
  ordinaryWords ??= new Set(ORDINARY.trim().split(/\s/));
  const lower = word.toLowerCase();
  return ordinaryWords.has(lower) || (byEnding && ORDINARY_ENDING.test(lower));
}

export function isTypeName(word: string): boolean {
  return TYPE.test(word);
}
