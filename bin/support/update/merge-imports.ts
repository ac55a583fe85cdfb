/** Merges import declarations as sets of names, because as lines nearly any two edits of them would collide. */
import { changesSince } from './changes.ts';
import type { UsersLines, Versions } from './merge.ts';
import { applyEdits, type Binding, type Edit, type Reference, referencesIn, statementsFor } from './references.ts';
import type { Release } from './release.ts';
import { declarationsIn, namesIn, parse } from './syntax.ts';

export interface Imports {
  /** The file without its import declarations. */
  body: string;
  /** The file up to the end of the last of them. */
  head: string;
  statements: Reference[];
  /** By the name that the file uses. */
  bindings: Map<string, Binding>;
}

interface Merging {
  /** The merged body. */
  body: string;
  lines: UsersLines;
  path: string;
  release: Release;
}

const keyOf = ({ local, specifier }: Binding): string => local || `'${specifier}'`;

const removal = ({ start, end }: Reference): Edit => ({ start, end, text: '' });

export function withoutImports(text: string): Imports {
  const statements = referencesIn(parse(text)).filter(({ kind }) => kind === 'import');
  return {
    body: applyEdits(text, statements.map(removal)),
    head: text.slice(0, (statements.at(-1)?.end ?? -1) + 1),
    statements,
    bindings: new Map(statements.flatMap(({ bindings }) => bindings.map((binding) => [keyOf(binding), binding]))),
  };
}

/** Gives the body with our imports, changed as the user changed theirs. Nothing if one name would need two meanings. */
export function mergeImports({ base, theirs, ours }: Versions<Imports>, merging: Merging): string | undefined {
  const root = parse(merging.body);
  const declared = new Set(declarationsIn(root).map(({ name }) => name));
  const used = new Set(namesIn(root).map((node) => node.text()));

  const chosen = new Set<Binding>();
  for (const key of new Set([...ours.bindings.keys(), ...theirs.bindings.keys()])) {
    const versions = { base: base.bindings.get(key), theirs: theirs.bindings.get(key), ours: ours.bindings.get(key) };
    const isTakenOut = versions.base && !versions.theirs && (declared.has(key) || !used.has(key));
    const binding = isTakenOut ? undefined : choose(versions, merging);
    if (binding === 'collision' || (binding && declared.has(key))) return undefined;
    if (binding) chosen.add(binding);
  }

  const added = [...theirs.bindings.values()].filter((binding) => chosen.has(binding));
  return withImports(merging.body, ours, chosen, added);
}

/** Our statements stay as we wrote them, and the user's follow. */
function withImports(body: string, { head, statements }: Imports, chosen: Set<Binding>, added: Binding[]): string {
  const edits = statements.map(({ start, end, bindings }) => {
    const left = bindings.filter((binding) => chosen.has(binding));
    const text = left.length === bindings.length ? head.slice(start, end) : statementsFor('import', left);
    return { start, end, text };
  });
  const theirLines = added.length ? `${statementsFor('import', added)}\n` : '';
  const comments = applyEdits(head, statements.map(removal));
  const top = /^(?:#!.*\n)?(?:\/\/.*\n|\/\*(?:(?!\*\/)[\s\S])*\*\/\n)*/.exec(body)?.[0] ?? '';
  const isTopAsOurs = body.startsWith(comments) && top.length <= comments.length;
  if (isTopAsOurs) return applyEdits(head, edits) + theirLines + body.slice(comments.length);

  // The imports go below the comments that the file starts with now.
  const ourLines = edits.map(({ text }) => text && `${text}\n`).join('');
  return top + ourLines + theirLines + body.slice(top.length);
}

type Choice = Binding | 'collision' | undefined;

function choose({ base, theirs, ours }: Versions<Binding | undefined>, merging: Merging): Choice {
  if (!theirs) return ours;
  const isSame = (a: Binding | undefined, b: Binding | undefined): boolean =>
    meaningOf(a, merging) === meaningOf(b, merging);
  const { names, text } = merging.lines;
  const isUsed = names.has(theirs.local);
  if (isSame(theirs, ours)) return ours?.isType && !theirs.isType && isUsed ? theirs : ours;
  if (!isSame(theirs, base)) return !ours || isSame(base, ours) ? theirs : 'collision';
  if (!ours) return isUsed ? theirs : undefined;

  // We have changed what the name means, which matters only to the user's own lines.
  const isAffected = changesSince().changedFor[theirs.name]?.test(text) ?? isUsed;
  return isAffected ? 'collision' : ours;
}

/** The same export can be imported from several files. */
function meaningOf(binding: Binding | undefined, { path, release }: Merging): string | undefined {
  if (!binding) return undefined;
  const module = release.resolve(path, binding.specifier);
  const origin = module ? release.exportsOf(module).get(binding.name) : undefined;
  return `${origin?.name ?? binding.name} of ${origin?.path ?? module ?? binding.specifier}`;
}
