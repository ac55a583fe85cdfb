/** When no script can run at all, the user hears of it once per session and the event goes ahead. */
const { closeSync } = require('node:fs');
const { createHash } = require('node:crypto');
const { join } = require('node:path');
const { ensureFolder, openOwn } = require('../files/own.cjs');
const { install } = require('../launch.cjs');
const { readInput } = require('./input.cjs');
const { installCache } = require('./packages.cjs');

/** @type {(error: { message: string, place?: string }) => Promise<void>} */
async function report({ message, place }) {
  const systemMessage = `Hookline is off: ${place ? `${place}: ` : ''}${message}`;
  const { hook_event_name: event, session_id: session } = await readEvent();
  if (event === 'PreCompact' || event === 'SessionEnd') return;
  try {
    const folder = installCache(install);
    ensureFolder(folder);
    const name = createHash('sha256').update(`${session} ${systemMessage}`).digest('hex').slice(0, 16);
    closeSync(openOwn(join(folder, `${name}.told`), 'wx'));
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'EEXIST' || event !== 'SessionStart') return;
  }
  console.log(JSON.stringify({ systemMessage }));
}

/** @type {() => Promise<Record<string, unknown>>} */
async function readEvent() {
  try {
    return { ...JSON.parse(await readInput()) };
  } catch {
    return {};
  }
}

module.exports = { report };
