/** The sentence that follows a report of a misspelt name. */
export async function didYouMean(word: string, known: string[]): Promise<string> {
  if (known.length === 0) return '';
  const { closest } = await import('fastest-levenshtein');
  const match = (word.length > 3 && known.find((name) => name.toLowerCase().includes(word.toLowerCase()))) || undefined;
  return ` Did you mean "${match ?? closest(word, known)}"?`;
}
