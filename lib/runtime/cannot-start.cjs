/** When no script can run at all, the user hears of it once per session and the event goes ahead. */
const { closeSync } = require('node:fs');
const { join } = require('node:path');
const { projectRoot, settingsPaths } = require('../clients/claude-code/paths.cjs');
const { inMainCheckout, textIn } = require('../files/folders.cjs');
const { ensureFolder, openOwn } = require('../files/own.cjs');
const { install } = require('../launch.cjs');
const { hashOf, installCache, pluginData } = require('./packages.cjs');
const { readInput } = require('./stdio.cjs');

/** @type {(error: { message: string, place?: string }) => Promise<void>} */
async function report({ message, place }) {
  const systemMessage = `Hookline is off: ${place ? `${place}: ` : ''}${message}`;
  const { hook_event_name: event, session_id: session } = await readEvent();
  if (event === 'PreCompact' || event === 'SessionEnd') return;
  if (pluginData(install) && isAnotherWired(projectRoot())) return;
  try {
    const folder = installCache(install);
    ensureFolder(folder);
    const name = hashOf(`${session} ${systemMessage}`);
    closeSync(openOwn(join(folder, `${name}.told`), 'wx'));
  } catch (error) {
    if (/** @type {NodeJS.ErrnoException} */ (error).code === 'EEXIST' || event !== 'SessionStart') return;
  }
  console.log(JSON.stringify({ systemMessage }));
}

/**
 * A plugin that would stand down for another install has nothing to ask for.
 * @type {(root: string) => boolean}
 */
function isAnotherWired(root) {
  const files = Object.values(settingsPaths(root, inMainCheckout(root))).flat();
  return files.some((file) => /hookline[\\/]+lib[\\/]+launch\.cjs/.test(textIn(file)));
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
