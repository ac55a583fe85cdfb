/** The variables with which a check in a copy of a checkout reads the copy's code, and prints its counts. */
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runBounded } from '../time-limit.ts';
import { hasFile, manifestText } from './manifest.ts';

const LIST_EDITABLE_INSTALLS = `import importlib.metadata, json
for package in importlib.metadata.distributions():
    origin = json.loads(package.read_text('direct_url.json') or '{}')
    if origin.get('dir_info', {}).get('editable'): print(origin['url'])`;

/** `relocate` replaces the checkout's path with the copy's. */
export async function envForCopy(root: string, relocate: (text: string) => string): Promise<Record<string, string>> {
  const isPython = hasFile(root, 'pyproject.toml') || hasFile(root, 'setup.py');
  const command = ['python3', '-B', '-I', '-c', LIST_EDITABLE_INSTALLS];
  const listed = isPython ? (await runBounded(command, { cwd: root, seconds: 10 })).output : '';
  // An environment outside the checkout is not copied, so its editable installs are shadowed.
  const installed = (listed.match(/^file:\S+/gm) ?? []).map((url) => fileURLToPath(url));
  const shadows = installed.filter((folder) => relocate(folder) !== folder).map(relocate);
  const sources = shadows.map((folder) => (existsSync(join(folder, 'src')) ? join(folder, 'src') : folder));
  const { GOFLAGS = '', PYTHONPATH = '', CARGO_TARGET_DIR, CARGO_HOME = join(homedir(), '.cargo') } = process.env;
  // In a shared target folder, Cargo would later take a build of the old code for the checkout's own.
  const sharesTarget = CARGO_TARGET_DIR || manifestText(CARGO_HOME, 'config.toml').includes('target-dir');
  return {
    ...(sharesTarget && { CARGO_TARGET_DIR: join(root, 'target') }),
    GOFLAGS: `${GOFLAGS} -v`.trim(),
    PYTHONPATH: [relocate(PYTHONPATH), ...sources].filter(Boolean).join(delimiter),
    // The bytecode cache would be written beside any module that is still read from the checkout.
    PYTHONDONTWRITEBYTECODE: '1',
  };
}
