/**
 * A hook that shows a file's contents goes around the client's permission check. This tells when a rule might have
 * applied, erring towards yes: every pattern is taken to match at any depth and in any letter case.
 */
import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseJsonc, readJsonc } from '../../files/jsonc.ts';
import { listFolder } from '../../files/state.ts';
import { argumentsOf, clientPid } from '../../processes.ts';
import { isInside, type Project, userConfigDir } from '../../project.ts';
import { asFields, asList, asText, type Fields } from '../../values.ts';

const MANAGED: Partial<Record<string, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

/** Whether `path` really lies in the project, once symlinks are followed. */
export function liesInProject({ root }: Project, path: string): boolean {
  try {
    return isInside(realpathSync.native(root), realpathSync.native(path));
  } catch {
    return false;
  }
}

/** Whether a deny, ask or sandbox rule might cover showing `paths` in answer to this tool, or to these shell programs. */
export async function mightBeRestricted(
  project: Project,
  tool: string,
  paths: string[],
  programs: string[] = [],
): Promise<boolean> {
  return paths.some(await readRestrictions(project, tool, programs));
}

/** The same question, to be asked of one path after another. Settings that cannot be read might cover anything. */
export async function readRestrictions(
  project: Project,
  tool: string,
  programs: string[] = [],
): Promise<(path: string) => boolean> {
  let settings: Fields[];
  try {
    settings = [...settingsFiles(project).map((file) => readJsonc(file) ?? {}), ...(await settingsOfFlags(project))];
  } catch {
    return () => true;
  }
  const patterns = settings.flatMap(({ sandbox }) => [
    ...asList(asFields(asFields(sandbox).filesystem).denyRead).map(asText),
    ...asList(asFields(asFields(sandbox).credentials).files).map((entry) => asText(asFields(entry).path ?? entry)),
  ]);
  const rules = settings.flatMap(({ permissions }) =>
    [asFields(permissions).deny, asFields(permissions).ask].flatMap(asList),
  );
  for (const rule of rules) {
    const [, name = '', pattern = ''] = /^([^(]*)(?:\((.*)\))?$/s.exec(asText(rule).trim()) ?? [];
    const lead = (text: string): string => text.split('*')[0] ?? '';
    const names = (candidate: string): boolean =>
      name.includes('*') ? candidate.startsWith(lead(name)) : name === candidate;
    if (names('Read') || (tool !== 'Bash' && names(tool))) patterns.push(pattern);
    else if (tool === 'Bash' && names('Bash')) {
      const start = lead(pattern).replace(/:$/, '');
      if (programs.some((program) => program.startsWith(start) || start.startsWith(program))) return () => true;
    }
  }
  if (patterns.length === 0) return () => false;

  const { default: ignore } = await import('ignore');
  const loosened = patterns.flatMap((pattern) => {
    const bare = pattern
      .replaceAll('\\', '/')
      .replace(/^(?:!|~|\w:|\.{1,2}(?=\/|$)|\/)+/, '')
      .replace(/\/$/, '')
      .replace(/\{[^}]*\}/g, '*');
    return bare ? `**/${bare}` : '*';
  });
  const matcher = ignore({ allowRelativePaths: true }).add(loosened);
  return (path) => {
    const file = resolve(project.root, path);
    const spellings = [file, realpathSync.native(file)];
    return spellings.some((each) => matcher.ignores(each.replaceAll('\\', '/').replace(/^(\w:)?\/+/, '')));
  };
}

/** What the client's own `--disallowedTools` and `--settings` say. */
async function settingsOfFlags({ root }: Project): Promise<Fields[]> {
  const args = await argumentsOf(clientPid());
  return args.flatMap<Fields>((arg, index) => {
    const [flag = '', ...attached] = arg.split('=');
    const following = [attached.join('='), ...args.slice(index + 1)].filter(Boolean);
    const [value = ''] = following;
    if (flag === '--settings') {
      return value.startsWith('{') ? parseJsonc(value, flag) : (readJsonc(resolve(root, value)) ?? {});
    }
    if (!/^--disallowed-?tools$/i.test(flag)) return [];
    const [rules = ''] = following.join(' ').split(/ -(?![^(]*\))/);
    return { permissions: { deny: rules.match(/[\w*]+(?:\([^)]*\))?/g) } };
  });
}

function settingsFiles({ root, main }: Project): string[] {
  const managed = MANAGED[process.platform] ?? '/etc/claude-code';
  const dropIns = join(managed, 'managed-settings.d');
  return [
    ...[...new Set([join(root, '.claude'), join(main, '.claude'), userConfigDir()])].flatMap((folder) =>
      ['settings.json', 'settings.local.json'].map((name) => join(folder, name)),
    ),
    join(userConfigDir(), 'remote-settings.json'),
    join(managed, 'managed-settings.json'),
    ...listFolder(dropIns).flatMap((name) => (name.endsWith('.json') ? join(dropIns, name) : [])),
  ];
}
