/** The plugin's files, derived from package.json, the template and the scripts. Run as a program, it rewrites them. */
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { REPO } from './project.ts';

const read = (path: string): string => readFileSync(join(REPO, path), 'utf8');
const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

const { name, version, description, license } = JSON.parse(read('package.json'));
const author = { name: 'Hookline' };
const manifestFor = (folder: string): string =>
  json({ name, version, description, author, license, hooks: `${folder}/hooks.json`, commands: `${folder}/commands` });

/** Contents by path from the repository. */
export const pluginFiles: Record<string, string> = {
  '.claude-plugin/plugin.json': manifestFor('./plugin'),
  // The client fetches all that a lockfile lists, development packages too. So the marketplace offers plugin/, which
  // has none, and reaches the code through links.
  '.claude-plugin/marketplace.json': json({
    name,
    description,
    owner: author,
    plugins: [{ name, description, source: './plugin' }],
  }),
  'plugin/.claude-plugin/plugin.json': manifestFor('.'),
  'plugin/hooks.json': read('settings.template.json').replaceAll(
    'CLAUDE_PROJECT_DIR}/.claude/hookline/',
    'CLAUDE_PLUGIN_ROOT}/',
  ),
};

for (const script of readdirSync(join(REPO, 'hooks'))) {
  const { default: hook } = await import(pathToFileURL(join(REPO, 'hooks', script)).href);
  for (const [command, text] of Object.entries<string>(hook.slashCommands ?? {})) {
    pluginFiles[`plugin/commands/${command}.md`] = text;
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  rmSync(join(REPO, 'plugin', 'commands'), { recursive: true, force: true });
  for (const [path, text] of Object.entries(pluginFiles)) {
    mkdirSync(dirname(join(REPO, path)), { recursive: true });
    writeFileSync(join(REPO, path), text);
  }
}
