/** Our entries in Codex's hooks file. Codex trusts each by its hash, so no version may change them. */
import { join, relative } from 'node:path';
import { findCheckout } from '../../files/folders.cjs';
import { asFields, asList, type Fields, parseFields } from '../../values.ts';

const EVENTS = [
  ...['SessionStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'PreCompact', 'PostCompact'],
  ...['SubagentStart', 'SubagentStop', 'Stop', 'SessionEnd'],
];

export const codexHooksFile = (root: string): string => join(root, '.codex', 'hooks.json');

/** By event, the entry that starts the install in `dir`. It names no script, so adding one needs no new trust. */
export function codexEntries(root: string, dir: string): [string, Fields][] {
  const path = relative(findCheckout(root)?.top ?? root, dir).replace(/["$`\\]/g, '\\$&');
  // No variable names the project. With `exec`, the launcher's parent is Codex in any shell.
  const command = `exec node "$(git rev-parse --show-toplevel 2>/dev/null || pwd)/${path}/lib/launch.cjs" --codex`;
  return EVENTS.map((event) => [event, { type: 'command', command, timeout: event === 'SessionEnd' ? 3 : 3600 }]);
}

/** How many entries with this command Codex says that it will run in `root`. Nothing if it cannot be asked. */
export async function countTrusted(root: string, command: unknown): Promise<number | undefined> {
  const { execa } = await import('execa');
  const server = execa('codex', ['app-server'], { cwd: root, reject: false, timeout: 10_000 });
  const requests = [
    { id: 1, method: 'initialize', params: { clientInfo: { name: 'hookline', version: '1' } } },
    { method: 'initialized' },
    { id: 2, method: 'hooks/list', params: { cwds: [root] } },
  ];
  server.stdin.write(requests.map((request) => `${JSON.stringify(request)}\n`).join(''));
  let hooks: Fields[] | undefined;
  for await (const line of server) {
    const { id, result } = parseFields(line) ?? {};
    if (id !== 2) continue;
    if (result) hooks = asList(asFields(asList(asFields(result).data)[0]).hooks).map(asFields);
    server.stdin.end();
  }
  return hooks?.filter((hook) => hook.command === command && hook.enabled && hook.trustStatus === 'trusted').length;
}
