/** A seeded store of made-up learnings, whose words are as unevenly common as real ones. */
let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

const COMMON =
  'test build file database migration deploy config cache server request error user token queue schema index route worker'.split(
    ' ',
  );
const wordAt = (rank) =>
  COMMON[rank] ??
  `${[...rank.toString(16)].map((digit) => `${'bdfgklmnprstvzhj'[Number.parseInt(digit, 16)]}a`).join('')}k`;
export const sentence = (words) =>
  Array.from({ length: words }, () => wordAt(Math.floor(20_000 ** random()) - 1)).join(' ');

export const WANTED = 'Run the database migration against the staging replica before a deploy';

export function addLearnings(project, from, to) {
  const texts = [WANTED, ...Array.from({ length: to - from - 1 }, () => sentence(16))];
  const lines = texts.map((text, index) =>
    JSON.stringify({ text, origin: index % 100 === 1 ? 'request' : 'evidence' }),
  );
  project.cli('remember', '--from', project.write('../learnings.jsonl', lines.join('\n')));
}
