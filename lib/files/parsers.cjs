/** Parsers that few events need. CommonJS, so that synchronous code can load each on first use. */

/** @type {(text: string) => Record<string, unknown>} */
const parseToml = (text) => require('smol-toml').parse(text);

/** @type {(text: string) => unknown} */
const parseYaml = (text) => require('yaml').parse(text, { logLevel: 'error' });

const bashParser = () => require('unbash');
const jsoncParser = () => require('jsonc-parser');

module.exports = { bashParser, jsoncParser, parseToml, parseYaml };
