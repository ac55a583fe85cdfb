/** What a project's manifests say: its stack, commands, workspaces and entry points. */
import { join, posix } from 'node:path';
import { readJsonc } from '../../files/jsonc.ts';
import { readText } from '../../files/text-file.ts';
import { asFields, asText } from '../../values.ts';

export interface Description {
  stack: string[];
  commands: string[];
  entryPoints: string[];
  purpose?: string;
}

export const MANIFEST =
  /(?:^|[\\/])(?:package\.json|pyproject\.toml|setup\.py|requirements\.txt|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|composer\.json|CMakeLists\.txt|Makefile|[Jj]ustfile|[^\\/]+\.(?:csproj|sln))$/;

const TASKS = /^(?:build|test|lint|check|typecheck|type-check|format|fmt|dev|start)$/;
const LIBRARIES =
  /^(?:react|next|vue|nuxt|svelte|@angular\/core|astro|express|fastify|hono|@nestjs\/core|electron|prisma|tailwindcss|vite|vitest|jest|@playwright\/test|django|flask|fastapi|sqlalchemy|pydantic|pytest|torch|pandas|tokio|axum|actix-web|rails|rspec|laravel|symfony|spring-boot|gin-gonic)$/i;

/** `exists` tells whether a file lies beside the manifest. Only commands that the manifest gives ground for are named. */
export function describeManifest(root: string, path: string, exists: (name: string) => boolean): Description {
  const name = posix.basename(path);
  try {
    if (name === 'package.json') return describePackage(readJsonc(join(root, path)) ?? {}, exists);
    const text = readText(join(root, path)) ?? '';
    const [tool, ...commands] = toolAndCommands(name, text, exists);
    const scripts = /^\[(?:project|tool\.poetry)\.scripts\]\r?\n([^[]*)/m.exec(text)?.[1] ?? '';
    return {
      stack: [
        tool,
        ...new Set(
          text
            .toLowerCase()
            .match(/[\w-]+/g)
            ?.filter((word) => LIBRARIES.test(word) && !/^(next|express|react)$/.test(word)),
        ),
      ].filter(Boolean) as string[],
      commands: commands.filter(Boolean) as string[],
      entryPoints: [...scripts.matchAll(/=\s*["']([^"']+)/g)].map((match) => match[1] as string),
      purpose: /^description\s*=\s*["']([^"'\n]+)/m.exec(text)?.[1],
    };
  } catch {
    return { stack: [`${name} (unreadable)`], commands: [], entryPoints: [] };
  }
}

function describePackage(manifest: Record<string, unknown>, exists: (name: string) => boolean): Description {
  const locks = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
  const manager =
    /^\w+/.exec(asText(manifest.packageManager))?.[0] ??
    Object.entries(locks).find(([file]) => exists(file))?.[1] ??
    'npm';
  const scripts = Object.entries(asFields(manifest.scripts)).filter(
    ([task, line]) => TASKS.test(task) && !asText(line).includes('no test specified'),
  );
  const entries = [
    manifest.main,
    manifest.bin,
    ...Object.values(asFields(manifest.bin)),
    manifest.exports,
    asFields(manifest.exports)['.'],
  ];
  return {
    stack: [
      manager,
      ...Object.keys({ ...asFields(manifest.dependencies), ...asFields(manifest.devDependencies) }).filter((name) =>
        LIBRARIES.test(name),
      ),
    ],
    commands: scripts.map(([task]) =>
      task === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${task}`,
    ),
    entryPoints: entries.map((entry) => posix.normalize(asText(entry))).filter(exists),
    purpose: asText(manifest.description) || undefined,
  };
}

function toolAndCommands(name: string, text: string, exists: (name: string) => boolean): (string | false)[] {
  const targets = (program: string): string[] =>
    [...text.matchAll(/^([\w-]+)[^:=\n]*:(?!=)/gm)].flatMap(([, task = '']) =>
      TASKS.test(task) ? `${program} ${task}` : [],
    );
  const wrapped = (wrapper: string, program: string): string => (exists(wrapper) ? `./${wrapper}` : program);
  if (/\.(csproj|sln)$/.test(name)) return ['.NET', 'dotnet build', /test/i.test(text) && 'dotnet test'];
  if (name.startsWith('build.gradle'))
    return ['Gradle', ...['build', 'test'].map((task) => `${wrapped('gradlew', 'gradle')} ${task}`)];
  switch (name) {
    case 'go.mod':
      return ['Go modules', 'go build ./...', 'go test ./...'];
    case 'Cargo.toml':
      return ['Cargo', 'cargo build', 'cargo test'];
    case 'pom.xml':
      return ['Maven', ...['package', 'test'].map((goal) => `${wrapped('mvnw', 'mvn')} ${goal}`)];
    case 'Gemfile':
      return ['Bundler', /\brspec/.test(text) && 'bundle exec rspec', exists('bin/rails') && 'bin/rails test'];
    case 'composer.json':
      return ['Composer', /"test"\s*:/.test(text) ? 'composer test' : text.includes('phpunit') && 'vendor/bin/phpunit'];
    case 'CMakeLists.txt':
      return [
        'CMake',
        'cmake -B build && cmake --build build',
        /enable_testing|CTest/.test(text) && 'ctest --test-dir build',
      ];
    case 'Makefile':
      return [false, ...targets('make')];
    case 'justfile':
    case 'Justfile':
      return [false, ...targets('just')];
    default: {
      const runner = ['uv', 'poetry', 'pdm'].find((tool) => exists(`${tool}.lock`)) ?? false;
      const tools = ['pytest', 'ruff check', 'mypy'].filter((tool) =>
        new RegExp(`\\b${tool.split(' ')[0]}\\b`).test(text),
      );
      return [runner, ...tools.map((tool) => (runner ? `${runner} run ${tool}` : tool))];
    }
  }
}
