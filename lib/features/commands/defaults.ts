/** The usual commands of each language's tools. Only those that a manifest gives ground for are named. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../../files/state.ts';
import { readText } from '../../files/text-file.ts';
import type { Kind, ProjectCommand } from './commands.ts';

/** An unreadable manifest gives ground for nothing. */
function textOf(folder: string, ...names: string[]): string {
  try {
    return names.map((name) => readText(join(folder, name)) ?? '').join('\n');
  } catch {
    return '';
  }
}

const isNear = (name: string, folder: string, top: string): boolean =>
  [folder, top].some((place) => existsSync(join(place, name)));

const LOCKS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };

export function packageManagerOf(folder: string, top: string): string {
  const manifests = textOf(folder, 'package.json') + textOf(top, 'package.json');
  const declared = /"packageManager"\s*:\s*"(npm|pnpm|yarn|bun)@/.exec(manifests)?.[1];
  return declared ?? Object.entries(LOCKS).find(([lock]) => isNear(lock, folder, top))?.[1] ?? 'npm';
}

export const pythonManagerOf = (folder: string, top: string): string | undefined =>
  ['uv', 'poetry', 'pdm'].find((manager) => isNear(`${manager}.lock`, folder, top));

/** A tool that the project has locked is run in its environment. */
export function pythonTool(tool: string, folder: string, top: string): string {
  const manager = pythonManagerOf(folder, top);
  const lock = manager && textOf(folder, `${manager}.lock`) + textOf(top, `${manager}.lock`);
  return lock?.includes(`name = "${tool}"`) ? `${manager} run ${tool}` : tool;
}

type Usual = Partial<Record<Kind, (string | false)[]>>;

export function defaultsIn(folder: string, top: string): ProjectCommand[] {
  const has = (name: string): boolean => existsSync(join(folder, name));
  const wrapped = (wrapper: string, program: string): string => (has(wrapper) ? `./${wrapper}` : program);
  const gradle = wrapped('gradlew', 'gradle');
  const maven = wrapped('mvnw', 'mvn');
  const byLanguage: Record<string, Usual | false> = {
    go: has('go.mod') && { build: ['go build ./...'], test: ['go test ./...'] },
    rust: has('Cargo.toml') && { build: ['cargo build'], test: ['cargo test'] },
    maven: has('pom.xml') && { build: [`${maven} package`], test: [`${maven} test`] },
    gradle: ['build.gradle', 'build.gradle.kts'].some(has) && { build: [`${gradle} build`], test: [`${gradle} test`] },
    ruby: {
      test: [textOf(folder, 'Gemfile').includes('rspec') && 'bundle exec rspec', has('bin/rails') && 'bin/rails test'],
    },
    php: { test: [textOf(folder, 'composer.json').includes('phpunit') && 'vendor/bin/phpunit'] },
    cmake: has('CMakeLists.txt') && usualForCMake(folder),
    dotnet: usualForDotnet(folder),
    python: usualForPython(folder, top),
  };
  return Object.entries(byLanguage).flatMap(([language, usual]) =>
    Object.entries(usual || {}).flatMap(([kind, commands]) =>
      commands.flatMap((command) => (command ? { command, kind: kind as Kind, language } : [])),
    ),
  );
}

function usualForCMake(folder: string): Usual {
  const hasTests = /enable_testing|CTest/.test(textOf(folder, 'CMakeLists.txt'));
  return { build: ['cmake -B build && cmake --build build'], test: [hasTests && 'ctest --test-dir build'] };
}

function usualForDotnet(folder: string): Usual {
  const manifests = listFolder(folder).filter((name) => /\.(csproj|sln)$/.test(name));
  if (manifests.length === 0) return {};
  return { build: ['dotnet build'], test: [/test/i.test(textOf(folder, ...manifests)) && 'dotnet test'] };
}

function usualForPython(folder: string, top: string): Usual {
  const words = new Set(textOf(folder, 'pyproject.toml', 'setup.py', 'requirements.txt').split(/\W+/));
  const manager = pythonManagerOf(folder, top);
  const run = (tool: string, command = tool): string | false =>
    words.has(tool) && (manager ? `${manager} run ${command}` : command);
  return { test: [run('pytest')], lint: [run('ruff', 'ruff check'), run('mypy')] };
}
