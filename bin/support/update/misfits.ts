/** Finds the collisions that a merge by lines cannot see, and that would show only when the user's lines run. */
import type { UsersLines, Versions } from './merge.ts';
import { type Declaration, declarationsIn, isCompatible, nodesOf, parse } from './syntax.ts';

export async function misfits(versions: Versions, merged: string, lines: UsersLines): Promise<boolean> {
  return clashesAtTop(versions, lines) || losesTools(versions, lines) || (await losesVariable(versions, merged));
}

/** The user's lines use a function or a type that we have changed or removed, or declare one that we have added. */
function clashesAtTop(versions: Versions, { names }: UsersLines): boolean {
  const byName = (text: string): Map<string, Declaration> =>
    new Map(declarationsIn(parse(text)).map((declaration) => [declaration.name, declaration]));
  const base = byName(versions.base);
  const ours = byName(versions.ours);
  return [...byName(versions.theirs).keys()].some((name) => {
    const before = base.get(name);
    const after = ours.get(name);
    if (!names.has(name)) return false;
    if (!before) return after !== undefined;
    return !after || !isCompatible(before.signature, after.signature);
  });
}

/** We have changed which tools the script gets, and the user's lines may be meant for one that it no longer does. */
function losesTools({ base, ours }: Versions, { text }: UsersLines): boolean {
  const toolsIn = (source: string): string | undefined => /^ {2}tools: .*/m.exec(source)?.[0];
  return toolsIn(ours) !== toolsIn(base) && /\btool_name\b|\b(Pre|Post)ToolUse(Failure)?\s*[(:]/.test(text);
}

/** One side uses a variable that the other has removed or renamed, in whatever scope. */
async function losesVariable({ theirs, ours }: Versions, merged: string): Promise<boolean> {
  const [inMerged, ...inEither] = await Promise.all([merged, theirs, ours].map(undeclaredIn));
  return !inMerged || inMerged.some((name) => !inEither.some((names) => names?.includes(name)));
}

const MARK = 'undeclared$';

/** esbuild replaces a name only where nothing declares it. Nothing if the text does not compile. */
async function undeclaredIn(text: string): Promise<string[] | undefined> {
  const { transform } = await import('esbuild');
  const names = nodesOf(parse(text), 'identifier', 'shorthand_property_identifier').map((node) => node.text());
  const define = Object.fromEntries(names.map((name) => [name, MARK + name]));
  const result = await transform(text, { loader: 'ts', define, logLevel: 'silent' }).catch(() => undefined);
  return result?.code
    .split(MARK)
    .slice(1)
    .map((rest) => /^[\w$]*/.exec(rest)?.[0] ?? '');
}
