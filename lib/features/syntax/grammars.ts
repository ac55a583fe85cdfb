/** Which of the installed grammars work here. Loading a damaged one ends the process, so a child tries each first. */
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { DynamicLangRegistrations } from '@ast-grep/napi';
import { userCacheDir } from '../../files/folders.cjs';
import { ownFolder } from '../../files/own.cjs';
import { readState, saveCache } from '../../files/state.ts';
import { commandLine, installDir } from '../../project.ts';
import { isFetched } from '../../runtime/installed.cjs';
import { inPluginData, installCache, pluginData, requireFor } from '../../runtime/packages.cjs';
import { isPlugin, isUserWide } from '../../runtime/user-wide.ts';
import { grammarPackage, LANGUAGES, type Language } from '../languages/index.ts';

type Grammar = DynamicLangRegistrations[string];

const TRIAL_MS = 3000;
const TRIAL = `const astGrep = require(process.argv[1]);
  const grammars = JSON.parse(process.argv[2]);
  astGrep.registerDynamicLanguage(grammars);
  for (const name in grammars) astGrep.parse(name, 'a').root().kind();`;

const load = (): NodeJS.Require => requireFor(installDir);

/** Where the `grammars` command puts one: in the plugin's data, else in the user's cache, for every project. */
export function grammarFolder({ name, grammar }: Language): string {
  const path = `grammars/${name}-${grammar}`;
  const data = pluginData(installDir);
  if (data) return inPluginData(data, path);
  return ownFolder(userCacheDir(), `hookline/${path}`);
}

/** The command that gives the hooks a grammar. `init` lists it with an install's packages, so a teammate gets it too. */
export function commandToAdd({ name }: Language): string {
  if (isPlugin()) return commandLine(process.cwd(), `grammars ${name}`);
  return commandLine(process.cwd(), isUserWide() ? 'init --user' : 'init');
}

export function isInstalled(language: Language): boolean {
  if (isFetched(grammarFolder(language))) return true;
  const name = grammarPackage(language);
  const folders = load().resolve.paths(name) ?? [];
  return folders.some((folder) => existsSync(join(folder, name)));
}

/** By language. The verdicts are kept until a grammar's binary changes. */
export function workingGrammars(): Record<string, Grammar> {
  const installed = LANGUAGES.filter((language) => language.grammar && isInstalled(language));
  const grammars = installed.flatMap((language) => describe(language) ?? []);
  if (grammars.length === 0) return {};

  // A container that shares the folder has another build of Node, and its own verdicts.
  const file = join(installCache(installDir), `grammars-${statSync(process.execPath).size}.json`);
  const stamp = grammars.map((each) => each.stamp).join();
  const saved = readState<{ stamp: string; working: string[] }>(file);
  let working = saved?.stamp === stamp ? saved.working : undefined;
  if (!working) {
    const passed = survives(grammars) ? grammars : grammars.filter((each) => survives([each]));
    working = passed.map(({ name }) => name);
    saveCache(file, { stamp, working });
  }
  return byName(grammars.filter(({ name }) => working.includes(name)));
}

interface Described {
  name: string;
  grammar: Grammar;
  stamp: string;
}

/** Nothing if the package is broken, or has no binary for this platform. */
function describe(language: Language): Described | undefined {
  try {
    const folder = grammarFolder(language);
    const name = grammarPackage(language);
    const grammar: Grammar = { ...load()(isFetched(folder) ? join(folder, 'node_modules', name) : name) };
    const { size, ctimeMs } = statSync(grammar.libraryPath);
    return { name: language.name, grammar, stamp: `${language.name} ${size} ${ctimeMs}` };
  } catch {
    return undefined;
  }
}

const byName = (grammars: Described[]): Record<string, Grammar> =>
  Object.fromEntries(grammars.map(({ name, grammar }) => [name, grammar]));

function survives(grammars: Described[]): boolean {
  const args = ['-e', TRIAL, load().resolve('@ast-grep/napi'), JSON.stringify(byName(grammars))];
  const options = { cwd: installDir, stdio: 'ignore', timeout: TRIAL_MS } as const;
  const { status, error } = spawnSync(process.execPath, args, options);
  // A busy machine says nothing about the grammar, and must not leave a lasting verdict.
  if (error) throw error;
  return status === 0;
}
