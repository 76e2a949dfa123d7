// Which rows of a group are wanted.
import { countUpTo } from '../../vector/vector.js';

/** The rows of a group from `from` up to `to`. */
export interface Selection {
  from: number;
  to: number;
  /** Those that are kept, in order and counting from `from`, unless all are. */
  kept?: Int32Array;
  /** How many are kept. */
  count: number;
}

/** How many of the kept rows come before `row` of the group. */
export function keptBefore({ from, count, kept }: Selection, row: number): number {
  return kept ? countUpTo(kept, row - from - 1) : Math.min(Math.max(row - from, 0), count);
}

export function selectsAny(selection: Selection, start: number, end: number): boolean {
  return keptBefore(selection, start) < keptBefore(selection, end);
}

/** The row number, within the group, of the `slot`th kept row. */
export function selectedRow({ from, kept }: Selection, slot: number): number {
  return from + (kept ? kept[slot] : slot);
}

/** The part of a selection from the row `from` up to `to`. */
export function narrow(selection: Selection, from: number, to: number): Selection {
  const [first, end] = [keptBefore(selection, from), keptBefore(selection, to)];
  const kept = selection.kept?.subarray(first, end).map((row) => row + selection.from - from);
  return { from, to, kept, count: end - first };
}
