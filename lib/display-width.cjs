/**
 * The terminal columns that `text` takes. CommonJS, so that the library is loaded only for text that is not ASCII.
 * @type {(text: string) => number}
 */
const displayWidth = (text) => (/^[ -~…]*$/.test(text) ? text.length : require('string-width').default(text));

module.exports = { displayWidth };
