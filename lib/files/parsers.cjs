/** Parsers that few events need. CommonJS, so that synchronous code can load each on first use. */

/** @type {(text: string) => Record<string, unknown>} */
const parseToml = (text) => require('smol-toml').parse(text);

/** @type {(text: string) => unknown} */
const parseYaml = (text) => require('yaml').parse(text, { logLevel: 'error' });

const bashParser = () => require('unbash');
const jsoncParser = () => require('jsonc-parser');

/** Letters of other scripts stay as they are. @type {(text: string) => string} */
// @ts-expect-error The package has no types.
const foldToAscii = (text) => require('fold-to-ascii').foldMaintaining(text);

module.exports = { bashParser, foldToAscii, jsoncParser, parseToml, parseYaml };
