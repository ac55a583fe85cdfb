/** When no script can run at all, the user hears of it once per session and the event goes ahead. */
const { readFileSync, writeFileSync } = require('node:fs');
const { createHash } = require('node:crypto');
const { dirname, join } = require('node:path');
const { ensureFolder } = require('../files/folders.cjs');
const { cacheFileOf } = require('../launch.cjs');

/** @type {(error: { message: string, place?: string }) => void} */
function report({ message, place }) {
  const systemMessage = `Hookline is off: ${place ? `${place}: ` : ''}${message}`;
  const { hook_event_name: event, session_id: session } = readEvent();
  if (event === 'PreCompact' || event === 'SessionEnd') return;
  try {
    const folder = dirname(cacheFileOf([]));
    ensureFolder(folder);
    const name = createHash('sha256').update(`${session} ${systemMessage}`).digest('hex').slice(0, 16);
    writeFileSync(join(folder, `${name}.told`), '', { flag: 'wx', mode: 0o600 });
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'EEXIST' || event !== 'SessionStart') return;
  }
  console.log(JSON.stringify({ systemMessage }));
}

/** @type {() => Record<string, unknown>} */
function readEvent() {
  try {
    return { ...JSON.parse(readFileSync(0, 'utf8')) };
  } catch {
    return {};
  }
}

module.exports = { report };
