/** What a project's manifests say: its stack, its purpose and its entry points. */
import { existsSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { readJsonc } from '../../files/jsonc.ts';
import { readText } from '../../files/text-file.ts';
import { asFields, asText } from '../../values.ts';
import { packageManagerOf, pythonManagerOf } from '../commands/index.ts';

export interface Description {
  stack: string[];
  entryPoints: string[];
  purpose?: string;
}

export const MANIFEST =
  /(?:^|[\\/])(?:package\.json|pyproject\.toml|setup\.py|requirements\.txt|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|Gemfile|composer\.json|CMakeLists\.txt|[^\\/]+\.(?:csproj|sln))$/;

const LIBRARIES =
  /^(?:react|next|vue|nuxt|svelte|@angular\/core|astro|express|fastify|hono|@nestjs\/core|electron|prisma|tailwindcss|vite|vitest|jest|@playwright\/test|django|flask|fastapi|sqlalchemy|pydantic|pytest|torch|pandas|tokio|axum|actix-web|rails|rspec|laravel|symfony|spring-boot|gin-gonic)$/i;

/** Outside package.json, these are ordinary words. */
const AMBIGUOUS = ['next', 'express', 'react'];

const TOOLS: Record<string, string> = {
  'go.mod': 'Go modules',
  'Cargo.toml': 'Cargo',
  'pom.xml': 'Maven',
  'build.gradle': 'Gradle',
  'build.gradle.kts': 'Gradle',
  Gemfile: 'Bundler',
  'composer.json': 'Composer',
  'CMakeLists.txt': 'CMake',
};

export function describeManifest(root: string, path: string): Description {
  const file = join(root, path);
  try {
    return basename(file) === 'package.json' ? describePackage(root, file) : describeOther(root, file);
  } catch {
    return { stack: [`${basename(file)} (unreadable)`], entryPoints: [] };
  }
}

function describePackage(root: string, file: string): Description {
  const { main, bin, exports, dependencies, devDependencies, description } = readJsonc(file) ?? {};
  const libraries = Object.keys({ ...asFields(dependencies), ...asFields(devDependencies) });
  const entries = [main, bin, ...Object.values(asFields(bin)), exports, asFields(exports)['.']].map(asText);
  return {
    stack: [packageManagerOf(dirname(file), root), ...libraries.filter((name) => LIBRARIES.test(name))],
    entryPoints: entries.filter((entry) => entry && existsSync(join(dirname(file), entry))).map(posix.normalize),
    purpose: asText(description) || undefined,
  };
}

function describeOther(root: string, file: string): Description {
  const text = readText(file) ?? '';
  const tool = /\.(csproj|sln)$/.test(file) ? '.NET' : (TOOLS[basename(file)] ?? pythonManagerOf(dirname(file), root));
  const words = new Set(text.toLowerCase().match(/[\w-]+/g));
  const libraries = [...words].filter((word) => LIBRARIES.test(word) && !AMBIGUOUS.includes(word));
  const scripts = /^\[(?:project|tool\.poetry)\.scripts\]\r?\n([^[]*)/m.exec(text)?.[1] ?? '';
  return {
    stack: tool ? [tool, ...libraries] : libraries,
    entryPoints: [...scripts.matchAll(/=\s*["']([^"']+)/g)].map(([, entry = '']) => entry),
    purpose: /^description\s*=\s*["']([^"'\n]+)/m.exec(text)?.[1],
  };
}
