/**
 * Bytes and text. What is not UTF-8 is read by the Encoding Standard's rule: by its byte order mark, else as
 * Windows-1252. CommonJS, so that the library is loaded for such files only.
 */
const { isUtf8 } = require('node:buffer');

const standard = () => require('@exodus/bytes/encoding-lite.js');

/** @type {(bytes: Buffer) => string} */
const decode = (bytes) =>
  isUtf8(bytes) ? bytes.toString().replace(/^\ufeff/, '') : standard().legacyHookDecode(bytes, 'windows-1252');

/**
 * `text` in the encoding that `original` was saved in, with its byte order mark.
 * @type {(text: string, original: Buffer) => Buffer}
 */
function encodeLike(text, original) {
  const marked = standard().getBOMEncoding(original);
  if (marked === 'utf-16le') return Buffer.from(`\ufeff${text}`, 'utf16le');
  if (marked === 'utf-16be') return Buffer.from(`\ufeff${text}`, 'utf16le').swap16();
  if (marked === 'utf-8') return Buffer.from(`\ufeff${text}`);
  if (isUtf8(original)) return Buffer.from(text);
  try {
    return Buffer.from(require('@exodus/bytes/single-byte.js').windows1252fromString(text));
  } catch {
    throw new Error('it is saved as Windows-1252, which lacks a character of the new text. Save it as UTF-8');
  }
}

module.exports = { decode, encodeLike };
