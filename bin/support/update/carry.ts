/** Rewrites a file's imports, so that each name means in the next release what it meant in the installed one. */
import { posix } from 'node:path';
import type { Home, Homes } from './homes.ts';
import { isLibrary } from './moves.ts';
import {
  applyEdits,
  type Binding,
  type Edit,
  NOTHING,
  type Reference,
  referencesIn,
  statementsFor,
  WHOLE,
} from './references.ts';
import { isRelative, spelledPath } from './release.ts';
import { isRetired } from './retired.ts';
import { isSource, parse } from './syntax.ts';

export interface Carrier extends Homes {
  /** The path at which a module of the installed release is kept, for the names that the next one lacks. */
  retire(path: string): string;
}

/** One file on its way from one path to another, which may be the same. */
interface Trip extends Carrier {
  text: string;
  from: string;
  to: string;
}

export function carry(carrier: Carrier, text: string, from: string, to = from): string {
  if (!isSource(from)) return text;
  const trip: Trip = { ...carrier, text, from, to };
  const references = referencesIn(parse(text)).filter(({ specifier }) => isRelative(specifier));
  const isByName = ({ bindings }: Reference): boolean => bindings.every(({ name }) => ![WHOLE, NOTHING].includes(name));
  const lists = references.filter(isByName);
  const wholes = references.filter((reference) => !isByName(reference));
  return applyEdits(text, [
    ...regroup(trip, lists, 'import'),
    ...regroup(trip, lists, 'export'),
    ...wholes.map((reference) => ({ ...reference.quoted, text: carryWhole(trip, reference) })),
  ]);
}

/** The names that now come from one file share a statement. A statement that nothing changes stays as it is written. */
function regroup(trip: Trip, lists: Reference[], kind: 'import' | 'export'): Edit[] {
  const carried = lists
    .filter((reference) => reference.kind === kind)
    .map((reference) => ({ reference, bindings: reference.bindings.map((binding) => carryName(trip, binding)) }));
  const changed = carried.filter(({ reference, bindings }) => {
    return JSON.stringify(bindings) !== JSON.stringify(reference.bindings);
  });
  const unwritten = new Set(changed.flatMap(({ bindings }) => bindings.map(({ specifier }) => specifier)));
  const touched = carried.filter(({ bindings }) => bindings.some(({ specifier }) => unwritten.has(specifier)));
  const all = touched.flatMap(({ bindings }) => bindings);

  const edits: Edit[] = [];
  for (const { reference, bindings } of touched) {
    const here = bindings.map(({ specifier }) => specifier).filter((specifier) => unwritten.has(specifier));
    for (const specifier of here) unwritten.delete(specifier);
    const group = all.filter(({ specifier }) => here.includes(specifier));
    edits.push({ start: reference.start, end: reference.end, text: statementsFor(kind, group) });
  }
  return edits;
}

function carryName(trip: Trip, binding: Binding): Binding {
  const module = libraryFile(trip, binding.specifier);
  if (!module) return { ...binding, specifier: respell(trip, binding.specifier) };

  const at = (path: string, name = binding.name): Binding => ({
    ...binding,
    name,
    specifier: respell(trip, binding.specifier, path),
  });
  const origin = trip.before.exportsOf(module).get(binding.name);
  // The user has added this export, so it goes where their edit goes.
  if (!origin) return at(trip.moved(module) ?? module);
  const home = trip.homeOf(origin, trip.text);
  if (!home) return at(trip.retire(origin.path), origin.name);
  return at(waysTo(trip, module, home)[0] ?? module, home.name);
}

/** One file has to offer all that is used of a whole module, under the same names. Else the old module is kept. */
function carryWhole(trip: Trip, { specifier, members, bindings }: Reference): string {
  const module = libraryFile(trip, specifier);
  if (!module) return respell(trip, specifier);

  const offered = trip.before.exportsOf(module);
  const used = bindings[0]?.name === NOTHING ? [] : (members ?? [...offered.keys()]);
  const ways = used.map((name) => {
    const origin = offered.get(name);
    if (!origin) return [trip.moved(module) ?? module];
    const home = trip.homeOf(origin, trip.text);
    return home?.name === name ? waysTo(trip, module, home) : [];
  });
  const shared = ways.length ? ways[0]?.find((path) => ways.every((each) => each.includes(path))) : trip.moved(module);
  return respell(trip, specifier, shared ?? trip.retire(module));
}

/** Best first. An import that still works is left alone. */
function waysTo({ after, to }: Trip, module: string, { name, paths }: Home): string[] {
  const declaring = paths.slice(-1);
  const stillWorks = after.exportsOf(module).get(name)?.path === declaring[0];
  // An entry file leads back into the library, which would close a circle there.
  const others = isLibrary(to) || isRetired(to) ? declaring : paths;
  return stillWorks ? [module, ...others] : others;
}

function libraryFile({ before, from }: Trip, specifier: string): string | undefined {
  const path = before.resolve(from, specifier);
  return path && isLibrary(path) ? path : undefined;
}

/** The specifier of `path` at the file's new place. Without a path, that of the file that it named before. */
function respell({ before, from, to }: Trip, specifier: string, path = spelledPath(from, specifier)): string {
  const meanings = [spelledPath(from, specifier), before.resolve(from, specifier)];
  if (from === to && meanings.includes(path) && !specifier.includes('../hookline/')) return specifier;
  // The steps out of the install count too, so both paths get a start that is deep enough for them.
  const top = '/_'.repeat(path.split('/').length);
  const route = posix.relative(posix.join(top, 'hookline', posix.dirname(to)), posix.join(top, 'hookline', path));
  return route.startsWith('../') ? route : `./${route}`;
}
