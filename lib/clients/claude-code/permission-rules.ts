/** Collects the `deny`, `ask` and sandbox read rules from Claude Code's settings files and command line. */

import { dirname, join, resolve } from 'node:path';
import { parseJsonc, readJsonc } from '../../files/jsonc.ts';
import { listFolder } from '../../files/state.ts';
import { argumentsOf } from '../../processes.ts';
import { type Project, userConfigDir } from '../../project.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';
import { clientPid } from '../environment.ts';

export interface Rule {
  /** As the user wrote it. */
  text: string;
  tool: string;
  /** What stands in the parentheses. A rule without one covers every use of the tool. */
  pattern?: string;
  /** Identifies the list that holds the rule. */
  list: string;
  /** The folders that a pattern with one leading `/` starts from. */
  anchors: string[];
}

interface Source {
  settings: Fields | undefined;
  anchors: string[];
}

const MANAGED: Partial<Record<string, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

/** Throws if a settings file cannot be read. */
export async function readRules(project: Project): Promise<Rule[]> {
  const sources = [...settingsFiles(project), ...(await settingsOfFlags(project))];
  return sources.flatMap(({ settings = {}, anchors }, index) => {
    const { deny, ask } = asFields(settings.permissions);
    const lists = { deny: parseRules(deny), ask: parseRules(ask), sandbox: sandboxRules(asFields(settings.sandbox)) };
    return Object.entries(lists).flatMap(([name, rules]) =>
      rules.map((rule) => ({ ...rule, list: `${index} ${name}`, anchors })),
    );
  });
}

type Parsed = Pick<Rule, 'text' | 'tool' | 'pattern'>;

function parseRules(list: unknown): Parsed[] {
  return asList(list).map((entry) => {
    const text = asText(entry).trim();
    const [, tool = '', pattern] = /^([^(]*)(?:\((.*)\))?$/s.exec(text) ?? [];
    // `Task` is the former name of the Agent tool.
    return {
      text,
      tool: tool === 'Task' ? 'Agent' : tool,
      pattern: pattern === '' || pattern === '*' ? undefined : pattern,
    };
  });
}

/** In these lists, one leading `/` makes a path absolute, and `./` is the folder of the settings. */
function sandboxRules({ filesystem, credentials }: Fields): Parsed[] {
  const { denyRead, allowRead } = asFields(filesystem);
  const paths = [...asList(denyRead), ...asList(asFields(credentials).files)].map((entry) =>
    asText(asFields(entry).path ?? entry),
  );
  // Denying the whole home folder or disk goes together with an `allowRead` for the project.
  const isLifted = (path: string): boolean => asList(allowRead).length > 0 && /^(~\/?|\/+)$/.test(path);
  return paths
    .filter((path) => path && !isLifted(path))
    .map((path) => ({
      text: `sandbox: ${path}`,
      tool: 'Read',
      pattern: path.replace(/^\/+/, '//').replace(/^\.(\/|$)/, '/'),
    }));
}

function settingsFiles({ root, main }: Project): Source[] {
  const user = userConfigDir();
  const managed = MANAGED[process.platform] ?? '/etc/claude-code';
  const dropIns = join(managed, 'managed-settings.d');
  const checkouts = [...new Set([root, main])];
  const read = (files: string[], anchors: string[]): Source[] =>
    files.map((file) => ({ settings: readJsonc(file), anchors }));
  const inFolder = (folder: string): string[] => [join(folder, 'settings.json'), join(folder, 'settings.local.json')];
  const policies = [
    join(user, 'remote-settings.json'),
    join(managed, 'managed-settings.json'),
    ...listFolder(dropIns).flatMap((name) => (name.endsWith('.json') ? join(dropIns, name) : [])),
  ];
  return [
    ...checkouts.flatMap((folder) => read(inFolder(join(folder, '.claude')), checkouts)),
    ...read(inFolder(user), [user]),
    ...read(policies, checkouts),
  ];
}

/** What the client's own `--disallowedTools` and `--settings` say. */
async function settingsOfFlags({ root }: Project): Promise<Source[]> {
  const args = await argumentsOf(clientPid());
  return args.flatMap<Source>((arg, index) => {
    const [flag = '', ...attached] = arg.split('=');
    const following = [attached.join('='), ...args.slice(index + 1)].filter(Boolean);
    const [value = ''] = following;
    if (flag === '--settings') {
      if (value.startsWith('{')) return { settings: parseJsonc(value, flag), anchors: [root] };
      const file = resolve(root, value);
      return { settings: readJsonc(file), anchors: [root, dirname(file)] };
    }
    if (!/^--disallowed-?tools$/i.test(flag)) return [];
    const [rules = ''] = following.join(' ').split(/ -(?![^(]*\))/);
    return { settings: { permissions: { deny: rules.match(/[\w*]+(?:\([^)]*\))?/g) } }, anchors: [root] };
  });
}
