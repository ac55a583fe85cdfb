/** Matches paths against rules as Claude Code does: as gitignore patterns, in any letter case, through symlinks. */
import { homedir } from 'node:os';
import { parse, relative, resolve, sep } from 'node:path';
import type { Ignore } from 'ignore';
import type { Rule } from '../../clients/index.ts';
import { isInside, realPath } from '../../files/folders.cjs';
import type { Project } from '../../project.ts';

/** The function that it returns gives the text of the rule that matches a path. */
export async function pathMatcher(project: Project, rules: Rule[]): Promise<(path: string) => string | undefined> {
  if (rules.length === 0) return () => undefined;
  const { default: ignore } = await import('ignore');
  // A `!` pattern makes an exception only to the earlier rules of its own list.
  const groups = new Map<string, { folder: string; patterns: Ignore }>();
  for (const rule of rules) {
    const { folders, pattern } = anchored(rule, project);
    for (const folder of new Set([...folders, ...folders.map(realPath)])) {
      const key = `${rule.list} ${folder}`;
      const group = groups.get(key) ?? { folder, patterns: ignore({ allowRelativePaths: true }) };
      group.patterns.add({ pattern, mark: rule.text });
      groups.set(key, group);
    }
  }

  return (path) => {
    const written = resolve(project.root, path);
    for (const file of new Set([written, realPath(written)])) {
      for (const { folder, patterns } of groups.values()) {
        if (file === folder || !isInside(folder, file)) continue;
        const { ignored, rule } = patterns.test(relative(folder, file).replaceAll(sep, '/'));
        if (ignored) return rule?.mark;
      }
    }
    return undefined;
  };
}

/** A rule's gitignore pattern, and the folders that it is relative to. */
function anchored({ pattern: written = '//**', anchors }: Rule, { root, main }: Project) {
  // Claude Code drops a final `/**`, so `secrets/**` matches at any depth, as `secrets` does.
  const trimmed = (text: string): string => text.replace(/(?<=[^/])\/\*\*$/, '').replace(/^\/?$/, '**');
  const drive = process.platform === 'win32' && /^\/\/(\w)\//.exec(written)?.[1];
  if (drive) return { folders: [`${drive}:\\`], pattern: trimmed(written.slice(3)) };
  if (written.startsWith('//')) return { folders: [parse(root).root], pattern: trimmed(written.slice(1)) };
  if (/^~(\/|$)/.test(written)) return { folders: [homedir()], pattern: trimmed(written.slice(1)) };
  if (written.startsWith('/')) return { folders: anchors, pattern: trimmed(written) };
  // A hook runs in the folder that the model has changed to, where these rules apply as well.
  const pattern = trimmed(written.replace(/^(!?)\.\//, '$1').replace(/^#/, '\\#'));
  return { folders: [root, main, process.cwd()], pattern };
}

/** Whether `path` lies in the project, once symlinks are followed. */
export const liesInProject = ({ root }: Project, path: string): boolean => isInside(realPath(root), realPath(path));
