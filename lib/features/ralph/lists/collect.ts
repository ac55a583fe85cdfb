/** Gathers values: by name, or up a tree. */

/** Groups values by name. `Map.groupBy` needs Node 21. */
export function collect<Name, Value>(values: Value[], namesOf: (value: Value) => Name[]): Map<Name, Value[]> {
  const groups = new Map<Name, Value[]>();
  for (const value of values) {
    for (const name of new Set(namesOf(value))) {
      const group = groups.get(name) ?? [];
      group.push(value);
      groups.set(name, group);
    }
  }
  return groups;
}

/** A node and those above it, nearest first. */
export function andAbove<Node extends { parent?: Node }>(node: Node | undefined): Node[] {
  return node ? [node, ...andAbove(node.parent)] : [];
}
