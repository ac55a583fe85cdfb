/** Gathers values: by name, or along a tree. */

/** Groups values by name. `Map.groupBy` needs Node 21. */
export function collect<Name, Value>(values: Value[], namesOf: (value: Value) => Name[]): Map<Name, Value[]> {
  const groups = new Map<Name, Value[]>();
  for (const value of values) {
    for (const name of new Set(namesOf(value))) groups.get(name)?.push(value) ?? groups.set(name, [value]);
  }
  return groups;
}

/** A node and those above it, nearest first. */
export const andAbove = <Node extends { parent?: Node }>(node: Node | undefined): Node[] =>
  node ? [node, ...andAbove(node.parent)] : [];

export const andBelow = <Node extends { children: Node[] }>(node: Node): Node[] => [
  node,
  ...node.children.flatMap(andBelow),
];
