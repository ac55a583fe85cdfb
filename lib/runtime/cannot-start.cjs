/** When no script can run at all, the user hears of it once per session and the event goes ahead. */
const { closeSync, existsSync, readFileSync } = require('node:fs');
const { createHash } = require('node:crypto');
const { join } = require('node:path');
const { inMainCheckout, userConfigDir } = require('../files/folders.cjs');
const { ensureFolder, openOwn } = require('../files/own.cjs');
const { install } = require('../launch.cjs');
const { installCache, pluginData } = require('./packages.cjs');
const { readInput } = require('./stdio.cjs');

/** @type {(error: { message: string, place?: string }) => Promise<void>} */
async function report({ message, place }) {
  const systemMessage = `Hookline is off: ${place ? `${place}: ` : ''}${message}`;
  const { hook_event_name: event, session_id: session } = await readEvent();
  if (event === 'PreCompact' || event === 'SessionEnd') return;
  if (pluginData(install) && isAnotherStarted(process.env.CLAUDE_PROJECT_DIR || process.cwd())) return;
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

/**
 * A plugin that would stand down has nothing to ask for. This is `hasOwnInstall`, for when nothing can be compiled.
 * @type {(root: string) => boolean}
 */
function isAnotherStarted(root) {
  const files = [
    join(root, '.claude', 'settings.json'),
    join(root, '.claude', 'settings.local.json'),
    join(inMainCheckout(root), '.claude', 'settings.local.json'),
    join(userConfigDir(), 'settings.json'),
  ];
  return files
    .flatMap(launchersIn)
    .some((launcher) => existsSync(launcher.replace(/\$\{CLAUDE_PROJECT_DIR\}/, () => root)));
}

/** @type {(settingsFile: string) => string[]} */
function launchersIn(settingsFile) {
  try {
    const { hooks } = JSON.parse(readFileSync(settingsFile, 'utf8').replace(/^\ufeff/, ''));
    const entries = Object.values(hooks)
      .flat()
      .flatMap((group) => group.hooks);
    return entries.map((entry) => entry.args?.[0]).filter((path) => /hookline[\\/]lib[\\/]launch\.cjs$/.test(path));
  } catch {
    // The client starts nothing from a file that is missing, or is not strict JSON.
    return [];
  }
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
