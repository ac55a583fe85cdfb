/** What the reader of each format gives, before ids are made unique and dependencies are looked up. */

export type ListFile = Record<'root' | 'file' | 'text', string>;
export type State = 'open' | 'done' | 'skipped';

/** A dependency as the list words it. */
export type Need =
  /** `last` ends a range. With `mayBeProse`, an unknown name is not worth a warning: "Dependencies: react". */
  | { name: string; last?: string; mayBeProse?: boolean }
  /** All the tasks before this place. */
  | { before: number };

export interface Entry {
  id: string;
  /** What the file calls it. Absent if its id is only its position. */
  label?: string;
  title: string;
  /** The title of the nearest group above it, and the labels of all of them. */
  under: string;
  groups: string[];
  /** Grows through the file. */
  place: number;
  details: string;
  state: State;
  needs: Need[];
  check?: string;
  /** The starts of warnings. Each is completed with the names of the tasks that have it. */
  oddities: string[];
  /** The whole file, with this task marked done or open. */
  marked(ticked: boolean): string;
}

export interface Reading {
  /** In the order to work on them. */
  entries: Entry[];
  /** The text that belongs to no task, as Markdown. */
  rules: string;
  warnings: string[];
  branchName?: string;
  /** Which of the file's lists this is, if it can hold several. */
  tag?: string;
}
