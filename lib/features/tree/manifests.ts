/** What a project's manifests say: its stack, its purpose and its entry points. */
import { existsSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { readJsonc } from '../../files/jsonc.ts';
import { parseToml } from '../../files/parsers.cjs';
import { readText } from '../../files/text-file.ts';
import { packageManagerOf } from '../../toolchains/index.ts';
import { asFields, asText } from '../../values.ts';

export interface Description {
  stack: string[];
  entryPoints: string[];
  purpose?: string;
}

const LIBRARIES =
  /^(?:react|next|vue|nuxt|svelte|@angular\/core|astro|express|fastify|hono|@nestjs\/core|electron|prisma|tailwindcss|vite|vitest|jest|@playwright\/test|django|flask|fastapi|sqlalchemy|pydantic|pytest|torch|pandas|tokio|axum|actix-web|rails|rspec|laravel|symfony|spring-boot|gin-gonic)$/i;

/** Outside package.json, these are ordinary words. */
const AMBIGUOUS = ['next', 'express', 'react'];

export function describeManifest(root: string, path: string): Description {
  const file = join(root, path);
  try {
    const description = basename(file) === 'package.json' ? describePackage(file) : describeOther(file);
    const manager = packageManagerOf(file, dirname(file), root);
    return manager ? { ...description, stack: [manager, ...description.stack] } : description;
  } catch {
    return { stack: [`${basename(file)} (unreadable)`], entryPoints: [] };
  }
}

function describePackage(file: string): Description {
  const { main, bin, exports, dependencies, devDependencies, description } = readJsonc(file) ?? {};
  const libraries = Object.keys({ ...asFields(dependencies), ...asFields(devDependencies) });
  const entries = [main, bin, ...Object.values(asFields(bin)), exports, asFields(exports)['.']].map(asText);
  return {
    stack: libraries.filter((name) => LIBRARIES.test(name)),
    entryPoints: entries.filter((entry) => entry && existsSync(join(dirname(file), entry))).map(posix.normalize),
    purpose: asText(description) || undefined,
  };
}

function describeOther(file: string): Description {
  const text = readText(file) ?? '';
  const words = new Set(text.toLowerCase().match(/[\w-]+/g));
  const libraries = [...words].filter((word) => LIBRARIES.test(word) && !AMBIGUOUS.includes(word));
  const toml = file.endsWith('.toml') ? parseToml(text) : {};
  const { scripts, description } = {
    ...asFields(asFields(toml.tool).poetry),
    ...asFields(toml.project ?? toml.package ?? asFields(toml.workspace).package),
  };
  return {
    stack: libraries,
    entryPoints: Object.values(asFields(scripts)).map(asText).filter(Boolean),
    purpose: asText(description) || undefined,
  };
}
