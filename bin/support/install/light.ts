/** What a light install gets: only the files that its scripts import, and the commands that go with them. */
import { join, posix, relative, resolve, sep } from 'node:path';
import type { Plugin } from 'esbuild';
import { installDir } from '../../../lib/project.ts';
import groups from '../../commands.json' with { type: 'json' };
import { referencesIn } from '../update/references.ts';
import { openRelease } from '../update/release.ts';
import { isSource, parse } from '../update/syntax.ts';

/** All the commands of a light install, compiled into one file so that they add little to a review. */
export const LIGHT_COMMANDS = 'bin/light.mjs';

const STARTERS = ['lib/index.ts', 'lib/launch.cjs', 'lib/runtime/main.ts', 'lib/runtime/end-process-tree.cjs'];

/** These copy files out of the package, so only a whole install has a use for them. */
const NEVER = ['update', 'experiment'];

/** Commands that come with a file, and a hook that brings that file. A command that is not named here always comes. */
export const COMPANIONS = [
  { commands: ['report', 'push'], file: 'hooks/capture-session-event.ts', hook: 'capture-session-event' },
  { commands: ['outcome'], file: 'hooks/session-outcome.ts', hook: 'session-outcome' },
  { commands: ['sessions'], file: 'lib/features/registry/index.ts', hook: 'session-register' },
  { commands: ['handoff'], file: 'lib/features/handoff/index.ts', hook: 'session-start-continuity' },
  {
    commands: ['remember', 'recall', 'learnings', 'forget', 'share', 'import'],
    file: 'lib/features/memory/index.ts',
    hook: 'memory-awareness',
  },
  { commands: ['history', 'import', 'forget'], file: 'hooks/session-archive.ts', hook: 'session-archive' },
  { commands: ['outline', 'search', 'grammars'], file: 'lib/features/syntax/index.ts', hook: 'tldr-read-enforcer' },
  { commands: ['tree'], file: 'lib/features/tree/index.ts', hook: 'session-start-init-check' },
  { commands: ['ralph'], file: 'hooks/ralph-loop.ts', hook: 'ralph-loop' },
  { commands: ['roadmap'], file: 'lib/features/roadmap/index.ts', hook: 'roadmap-auto-update' },
];

export interface Light {
  files: Map<string, string>;
  /** Whether a file of the install imports this package. */
  imports(name: string): boolean;
}

/** `ours` has the chosen scripts and all of lib/ and bin/. What the user's files import is kept as well. */
export async function lighten(ours: Map<string, string>, users: Map<string, string>): Promise<Light> {
  const scripts = [...ours.keys()].filter((path) => path.startsWith('hooks/'));
  const reached = importedFrom([...STARTERS, ...scripts, ...users.keys()], ours, users);
  const isKept = (path: string): boolean =>
    reached.has(path) || path === 'bin/hookline.mjs' || !/^(lib|bin)\//.test(path);
  const files = new Map([...ours].filter(([path]) => isKept(path)));
  const sources = [...files, ...users].flatMap(([path, text]) => (isSource(path) ? text : []));

  const commands = await compileCommands(files);
  files.set(LIGHT_COMMANDS, commands.text);
  // A native package is loaded by a `require` of our own making, so any mention in quotes counts.
  const isNamed = (name: string): boolean => sources.some((text) => new RegExp(`['"]${name}['"/]`).test(text));
  return { files, imports: (name) => commands.packages.includes(name) || isNamed(name) };
}

function importedFrom(starts: string[], ours: Map<string, string>, users: Map<string, string>): Set<string> {
  const release = openRelease(ours);
  const reached = new Set(starts);
  for (const path of reached) {
    const versions = isSource(path) ? [ours.get(path), users.get(path)] : [];
    for (const { specifier } of versions.flatMap((text) => (text ? referencesIn(parse(text)) : []))) {
      const found = release.resolve(path, specifier);
      if (found) reached.add(found);
    }
  }
  return reached;
}

/** What `files` has is imported from there, and the rest of what the commands use is compiled in. */
async function compileCommands(files: Map<string, string>): Promise<{ text: string; packages: string[] }> {
  const brought = COMPANIONS.flatMap(({ commands, file }) => (files.has(file) ? commands : []));
  const companions = COMPANIONS.flatMap(({ commands, hook }) => commands.map((name) => [name, hook] as const));
  const leftOut = Object.fromEntries([
    ...NEVER.map((name) => [name, null]),
    ...companions.filter(([name]) => !brought.includes(name)),
  ]);
  const names = Object.values(groups)
    .flat()
    .filter((name) => !(name in leftOut));
  const contents = `import { programOf } from './program.ts';
    ${names.map((name) => `import ${name}Command from './${name}.ts';`).join('\n')}
    export const program = programOf([${names.map((name) => `${name}Command`)}], ${JSON.stringify(leftOut)});`;

  const { build } = await import('esbuild');
  const { outputFiles, metafile } = await build({
    stdin: { contents, resolveDir: join(installDir, 'bin') },
    absWorkingDir: installDir,
    bundle: true,
    write: false,
    metafile: true,
    format: 'esm',
    platform: 'node',
    tsconfigRaw: {},
    logLevel: 'silent',
    banner: {
      js: '// The commands of this install, compiled by Hookline. `init` without --only brings their sources.',
    },
    plugins: [linkTo(files)],
  });
  // Only a feature that the install has makes a command load a package late, and that feature names the package itself.
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports);
  const packages = imported.flatMap(({ path, kind }) =>
    kind === 'import-statement' ? (/^(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []) : [],
  );
  return { text: outputFiles[0]?.text ?? '', packages };
}

const linkTo = (files: Map<string, string>): Plugin => ({
  name: 'light',
  setup(builder) {
    builder.onResolve({ filter: /./ }, ({ path, resolveDir }) => {
      if (!path.startsWith('.')) return { path, external: true, sideEffects: false };
      const file = resolve(resolveDir, path);
      const fromInstall = relative(installDir, file).replaceAll(sep, '/');
      if (!files.has(fromInstall)) return { path: file, sideEffects: false };
      return { path: posix.relative('bin', fromInstall), external: true, sideEffects: false };
    });
  },
});
