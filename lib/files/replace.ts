import { closeSync, fchmodSync, fsyncSync, openSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { pause } from '../processes.ts';
import { errorCode } from '../values.ts';

/** Swaps in new contents by rename, so that a reader or a crash sees the old file or the new one. */
export function replaceFile(file: string, contents: string | Buffer, { mode = 0o600, durable = true } = {}): void {
  const temporary = `${file}.${process.pid}.tmp`;
  try {
    const descriptor = openSync(temporary, 'w', mode);
    try {
      fchmodSync(descriptor, mode);
      writeFileSync(descriptor, contents);
      if (durable) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    rename(temporary, file);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** Windows refuses to rename over a file while another process, often a virus scanner, has it open. */
function rename(from: string, to: string, triesLeft = 20): void {
  try {
    renameSync(from, to);
  } catch (error) {
    if (process.platform !== 'win32' || !triesLeft || !/^E(PERM|BUSY|ACCES)$/.test(errorCode(error))) throw error;
    pause(25);
    rename(from, to, triesLeft - 1);
  }
}
