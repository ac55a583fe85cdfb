/** Chooses between tsc, vue-tsc and svelte-check, by what the package depends on. */
import { existsSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { findCheckout } from '../../files/folders.cjs';
import { listFolder } from '../../files/state.ts';
import { readText } from '../../files/text-file.ts';
import { isUserWide } from '../../runtime/user-wide.ts';
import { simpleCommands } from '../../shell.ts';
import { asFields, asText, type Fields, parseFields } from '../../values.ts';
import { foldersUpTo, type Job, nearestWith, type Site } from './checker.ts';
import { type Checker, type Choice, findProgram, NOTHING, only, type Search, untrusted } from './search.ts';
import { inMain } from './sites.ts';
import { takesJavaScript } from './tsconfig.ts';

export async function forScript(search: Search): Promise<Choice> {
  const { site, file, trust } = search;
  const manifest = manifestOf(search);
  const checker = checkerFor(manifest, search);
  // Where there is plain JavaScript, nobody expects its types to be checked.
  const isJavaScript = /\.[cm]?jsx?$/.test(file);
  const without = (gap: string): Choice => (isJavaScript ? NOTHING : { jobs: [], gap });

  const configs = checker === 'svelte-check' ? ['tsconfig.json', 'jsconfig.json'] : ['tsconfig.json'];
  const cwd = nearestWith(site.root, file, ...configs);
  if (!cwd) return /\.[cm]?tsx?$/.test(file) ? without('there is no tsconfig.json.') : NOTHING;
  if (dependsOn(manifest, 'nuxt')) return without('only `nuxt typecheck` has the types that Nuxt generates.');
  // Both load plugins or settings that are the project's code.
  if (checker !== 'tsc' && isUserWide() && !trust.includes(checker)) return without(untrusted(checker));

  const usage = checker === 'svelte-check' ? svelteUsage(manifest, cwd, search) : {};
  const choice = only(checker, cwd, search, { ...usage, lacksPackages: lacksModules(cwd, site) });
  const [job] = choice.jobs;
  if (!job) return without(choice.gap ?? '');
  if (!isJavaScript || checker === 'svelte-check') return choice;
  const config = join(cwd, 'tsconfig.json');
  return (await takesJavaScript(config, job.program, search.asking(cwd, config))) ? choice : NOTHING;
}

function manifestOf({ site, file }: Search): Fields {
  const folder = nearestWith(site.root, file, 'package.json');
  return (folder && parseFields(readText(join(folder, 'package.json')) ?? '')) || {};
}

const dependsOn = (manifest: Fields, name: string): boolean =>
  ['dependencies', 'devDependencies', 'peerDependencies'].some((list) => name in asFields(manifest[list]));

const FRAMEWORKS = [
  { name: 'vue', checker: 'vue-tsc' },
  { name: 'svelte', checker: 'svelte-check' },
] as const;

/** A monorepo may install a framework's checker once, for all the packages that use the framework. */
function checkerFor(manifest: Fields, search: Search): Checker {
  const ofComponent = FRAMEWORKS.find(({ name }) => extname(search.file) === `.${name}`);
  const isUsed = ({ name, checker }: (typeof FRAMEWORKS)[number]): boolean =>
    dependsOn(manifest, checker) ||
    (dependsOn(manifest, name) && findProgram(checker, dirname(search.file), search) !== undefined);
  return (ofComponent ?? FRAMEWORKS.find(isUsed))?.checker ?? 'tsc';
}

/** The flags that bear on which errors svelte-check reports. */
const SVELTE_FLAGS = ['--tsconfig', '--ignore', '--compiler-warnings', '--diagnostic-sources'];

/** svelte-check is configured on its command line, so the package's script tells how to run it. */
function svelteUsage(manifest: Fields, cwd: string, search: Search): Partial<Job> {
  const scripts = Object.values(asFields(manifest.scripts)).map(asText);
  const script = scripts.find((text) => text.includes('svelte-check'));
  const call = script ? simpleCommands(script).find(({ words }) => words.includes('svelte-check')) : undefined;
  const words = call?.args.flatMap((word) => word.split(/(?<=^--[\w-]+)=/)) ?? [];
  const args = words.flatMap((word, index) => {
    if (word === '--no-tsconfig') return [word];
    return SVELTE_FLAGS.includes(word) ? [word, words[index + 1] ?? ''] : [];
  });
  // SvelteKit derives the types of its routes from their code, and they go stale with each edit.
  const kit = dependsOn(manifest, '@sveltejs/kit') ? findProgram('svelte-kit', cwd, search) : undefined;
  return { args, prepare: kit ? [kit, 'sync'] : undefined };
}

/** Whether `cwd` has no installed packages in its checkout, or lacks some that it has in the main one. */
export function lacksModules(cwd: string, site: Site): boolean {
  // Tools keep their caches in node_modules too, under names with a dot.
  const hasModules = (folder: string): boolean =>
    listFolder(join(folder, 'node_modules')).some((name) => !name.startsWith('.'));
  const folders = foldersUpTo(site.root, cwd);
  if (folders.some((folder) => !hasModules(folder) && hasModules(inMain(site, folder)))) return true;
  const isPackage = folders.some((folder) => existsSync(join(folder, 'package.json')));
  return isPackage && !foldersUpTo(findCheckout(site.root)?.top ?? site.root, cwd).some(hasModules);
}
