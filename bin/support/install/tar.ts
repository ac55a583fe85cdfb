/** The ustar format, for plain files with short paths. The same files always give the same bytes. */
const BLOCK = 512;
const NAME_BYTES = 100;

const octal = (value: number, digits: number): string => `${value.toString(8).padStart(digits, '0')}\0`;
const padded = (size: number): number => Math.ceil(size / BLOCK) * BLOCK;

export function writeTar(files: Map<string, string>): Buffer {
  const parts = [...files].flatMap(([path, text]) => {
    const bytes = Buffer.from(text);
    return [headerFor(path, bytes.length), bytes, Buffer.alloc(padded(bytes.length) - bytes.length)];
  });
  return Buffer.concat([...parts, Buffer.alloc(2 * BLOCK)]);
}

function headerFor(path: string, size: number): Buffer {
  if (Buffer.byteLength(path) > NAME_BYTES) throw new Error(`${path} is too long a path for the library's tarball.`);
  const header = Buffer.alloc(BLOCK);
  header.write(path);
  // The mode, owner, group, size and time, then blanks for the checksum, and the type of a plain file.
  const fields = [octal(0o644, 7), octal(0, 7), octal(0, 7), octal(size, 11), octal(0, 11), ' '.repeat(8), '0'];
  header.write(fields.join(''), NAME_BYTES);
  header.write('ustar\u000000', 257);
  const checksum = header.reduce((sum, byte) => sum + byte, 0);
  header.write(octal(checksum, 6), 148);
  return header;
}

/** The text of each file. It stops at the first header that is damaged. */
export function textsInTar(tar: Buffer): string[] {
  const texts: string[] = [];
  for (let start = BLOCK; start <= tar.length; ) {
    const size = Number.parseInt(tar.toString('latin1', start - BLOCK + 124, start - BLOCK + 135), 8);
    if (!(size >= 0)) break;
    texts.push(tar.toString('utf8', start, start + size));
    start += padded(size) + BLOCK;
  }
  return texts;
}
