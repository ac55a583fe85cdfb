/** Modules of earlier releases, which an install keeps for as long as one of the user's files needs them. */
import { hashOf } from '../../../lib/runtime/packages.cjs';
import { referencesIn } from './references.ts';
import { isRelative, type Release, spelledPath } from './release.ts';
import { isSource, parse } from './syntax.ts';

export const RETIRED = 'retired';

export const isRetired = (path: string): boolean => path.startsWith(`${RETIRED}/`);

export interface Retirement {
  retire(path: string): string;
  /** For each path that `retire` has given, the module's path in its release. */
  formerPaths: Map<string, string>;
}

/** `lib/a/b.ts` becomes `retired/a/b.RELEASE.ts`: apart from another release's, and as deep, for `import.meta`. */
export function retirementOf({ texts }: Release): Retirement {
  const release = hashOf(JSON.stringify([...texts].sort())).slice(0, 6);
  const formerPaths = new Map<string, string>();
  return {
    formerPaths,
    retire(path) {
      const retired = `${RETIRED}/${path.replace(/^lib\//, '').replace(/\.\w+$/, `.${release}$&`)}`;
      formerPaths.set(retired, path);
      return retired;
    },
  };
}

/** The retired modules that `files` lead to, with their texts. */
export function retiredFor(
  files: Map<string, string>,
  textOf: (path: string) => string | undefined,
): Map<string, string> {
  const reached = new Map(files);
  for (const [from, text] of reached) {
    const references = isSource(from) ? referencesIn(parse(text)) : [];
    const paths = references.flatMap(({ specifier }) => (isRelative(specifier) ? spelledPath(from, specifier) : []));
    for (const path of paths.filter((each) => isRetired(each) && !reached.has(each))) {
      const found = textOf(path);
      if (found !== undefined) reached.set(path, found);
    }
  }
  return new Map([...reached].filter(([path]) => !files.has(path)));
}
