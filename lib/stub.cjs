/**
 * In an install, this is lib/launch.cjs, which Claude Code starts for every event. It hands the event to the launcher
 * in node_modules/hookline. If that is missing, it prints the command that installs it.
 */
const { existsSync, readFileSync } = require('node:fs');
const { dirname, join } = require('node:path');

const install = dirname(__dirname);

/**
 * Gives the library's folder, or throws an error with the command that installs it.
 * @type {() => string}
 */
function findLibrary() {
  const library = join(install, 'node_modules', 'hookline');
  if (!existsSync(join(library, 'lib', 'launch.cjs'))) require('./runtime/installed.cjs').requireInstalled(install);
  // A worktree shares the main checkout's library, so the library cannot tell the install from its own path.
  Reflect.set(globalThis, Symbol.for('hookline.install'), install);
  return library;
}

module.exports = { findLibrary };

if (require.main === module && process.env.HOOKLINE_DISABLE !== 'all') {
  try {
    require(join(findLibrary(), 'lib', 'launch.cjs')).main();
  } catch (error) {
    const systemMessage = `Hookline is off: ${/** @type {Error} */ (error).message}`;
    const isSessionStart = /"hook_event_name"\s*:\s*"SessionStart"/.test(readFileSync(0, 'utf8'));
    if (isSessionStart) console.log(JSON.stringify({ systemMessage }));
  }
}
