/** What a review takes and gives. */

export interface Change {
  /** From the project's root, with forward slashes. A rename is a deletion and an addition. */
  path: string;
  /** Absent for a new file. Binary and very large files have empty text. */
  before?: string;
  /** Absent for a deleted file. */
  after?: string;
}

export interface Suspicion {
  kind: 'skipped' | 'focused' | 'deleted' | 'emptied' | 'check-changed';
  path: string;
  /** In the file as it is now, or as it was if the quoted lines are gone. */
  line?: number;
  quote: string;
}

export interface Review {
  suspicions: Suspicion[];
  /** New tests that can run and assert something. */
  testsAdded: number;
}

export type Read = (path: string) => string | undefined;

/** A line that is worth quoting. */
export interface Line {
  line: number;
  text: string;
}
