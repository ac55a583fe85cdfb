/** Chooses between tsc, vue-tsc and svelte-check, by what the package depends on. */
import { existsSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { findCheckout } from '../../files/folders.cjs';
import { listFolder } from '../../files/state.ts';
import { isUserWide } from '../../runtime/user-wide.ts';
import { simpleCommands } from '../../shell.ts';
import { asFields, asText, type Fields } from '../../values.ts';
import { foldersUpTo, manifestIn, nearestWith, type Site, type Target } from './checker.ts';
import { type Checker, type Choice, findProgram, inMain, NOTHING, only, type Search, untrusted } from './search.ts';
import { buildThatIncludes, projectsFrom } from './tsconfig.ts';

export function forScript(search: Search): Choice {
  const { site, file, trust } = search;
  const manifest = manifestIn(nearestWith(site.root, file, 'package.json') ?? site.root);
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

  const usage = checker === 'svelte-check' ? svelteUsage(manifest, cwd, search) : tscUsage(checker, cwd, search);
  const takesJavaScript = (config: string): boolean =>
    projectsFrom(config).some((project) => project.config.compilerOptions?.allowJs);
  if (isJavaScript && usage.config && !takesJavaScript(usage.config)) return NOTHING;
  const choice = only(checker, cwd, search, { ...usage, lacksPackages: lacksModules(usage.cwd ?? cwd, site) });
  return choice.gap ? without(choice.gap) : choice;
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

/** The arguments of each call of a checker in the package's scripts, with `--flag=value` as two words. */
function callsOf(checker: Checker, { scripts }: Fields): string[][] {
  const texts = Object.values(asFields(scripts)).map(asText);
  return texts
    .flatMap((text) => (text.includes(checker) ? simpleCommands(text) : []))
    .filter(({ words }) => words.includes(checker))
    .map(({ args }) => args.flatMap((word) => word.split(/(?<=^--[\w-]+)=/)));
}

/** The switches of tsc that bear on which errors it reports. */
const TSC_SWITCH = /^--(strict\w*|no(?!Emit)\w+|exactOptional\w+|useUnknown\w+|skipLibCheck|isolatedModules)$/i;

/** A project that no build includes is checked with the switches of the script that type-checks it. */
function tscUsage(checker: Checker, cwd: string, { file, site }: Search): Partial<Target> {
  const build = buildThatIncludes(file, site.root);
  if (build) return { config: build, cwd: dirname(build) };
  const calls = callsOf(checker, manifestIn(cwd)).filter((words) => !/tsconfig[.-][\w.-]+\.json/.test(words.join()));
  const words = calls.find((each) => each.includes('--noEmit')) ?? calls[0] ?? [];
  const args = words.flatMap((word, index) => (TSC_SWITCH.test(word) ? [word, `${words[index + 1] !== 'false'}`] : []));
  return { config: join(cwd, 'tsconfig.json'), args };
}

/** The flags that bear on which errors svelte-check reports. */
const SVELTE_FLAGS = ['--tsconfig', '--ignore', '--compiler-warnings', '--diagnostic-sources'];

/** svelte-check is configured on its command line, so the package's script tells how to run it. */
function svelteUsage(manifest: Fields, cwd: string, search: Search): Partial<Target> {
  const [words = []] = callsOf('svelte-check', manifest);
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
