/**
 * A rewind leaves the undone turns in the transcript. What comes after it hangs from the same record as the first
 * undone prompt, and that is how it is known.
 */
import { asText, type Fields } from '../../values.ts';

export interface Chain {
  /** The number of the turn in hand. */
  turn: number;
  /** For each of the latest turns, the record before its prompt, and any that have branched off there since. */
  starts: { turn: number; records: string[] }[];
  /** The record being read, and its parent. */
  last: string;
  parent: string;
  /** Whether replies name their parents. Only then does a prompt without one mean a new beginning. */
  isLinked: boolean;
  /** Whether the last record was one that branched off. */
  isBranching?: boolean;
}

const MAX_TURNS = 100;

export const newChain = (): Chain => ({ turn: 0, starts: [], last: '', parent: '', isLinked: false });

/** Call it for each record, before its steps. Gives the first undone turn if the record is a compaction after a rewind. */
export function follow(chain: Chain, record: Fields): number | undefined {
  const uuid = asText(record.uuid);
  if (!uuid || record.isSidechain === true) return undefined;
  const parent = asText(record.parentUuid ?? record.logicalParentUuid);
  if (record.type === 'assistant') chain.isLinked = parent !== '';
  // Nearly every record just continues the turn in hand.
  const isInTurn = parent === chain.last && !chain.isBranching;
  chain.last = uuid;
  chain.parent = parent;
  if (!parent || isInTurn) return undefined;

  if (record.subtype === 'compact_boundary') return undoFrom(chain, parent);
  const start = chain.starts.find(({ records }) => records.includes(parent));
  chain.isBranching = start !== undefined;
  if (start && start.records.length < 20) start.records.push(uuid);
  return undefined;
}

/** Call it when the record is a prompt. Gives the first undone turn if the prompt follows a rewind. */
export function startTurn(chain: Chain, mayBeginAnew: boolean): number | undefined {
  const isTelling = chain.parent !== '' || (mayBeginAnew && chain.isLinked);
  const undone = isTelling ? undoFrom(chain, chain.parent) : undefined;
  chain.isBranching = false;
  chain.turn++;
  chain.starts.push({ turn: chain.turn, records: [chain.parent] });
  if (chain.starts.length > MAX_TURNS) chain.starts.shift();
  return undone;
}

function undoFrom(chain: Chain, parent: string): number | undefined {
  const index = chain.starts.findIndex(({ records }) => records.includes(parent));
  return index < 0 ? undefined : chain.starts.splice(index)[0]?.turn;
}
