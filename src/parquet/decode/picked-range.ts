// Finds the entries of a page that belong to a range of rows.
import { columnsKernel } from '../../kernel/generated/columns.js';
import { decodeKernel } from '../../kernel/generated/decode.js';
import type { Pointer } from '../../kernel/memory.js';
import type { Levels } from './page.js';
import type { Selection } from './selection.js';

/** The wanted entries of a page. */
export interface Picked extends Levels {
  /** How many of the page's values must be decoded, and how many of those come before the first wanted row. */
  decoded: number;
  skipped: number;
  /**
   * How many values are wanted, and their positions after the skipped ones. `positions` is 0 if all the rest are
   * wanted.
   */
  present: number;
  positions: Pointer;
}

/** `row` rows start before the page. */
export function pickRange(page: Levels, row: number, { from, to }: Selection, maxDef: number): Picked {
  const entryOf = (wanted: number): number =>
    page.reps === 0 ? Math.min(wanted - row, page.count) : decodeKernel().rowStart(page.reps, page.count, wanted - row);
  const valuesIn = (defs: Pointer, count: number): number =>
    defs === 0 ? count : columnsKernel().countFlags(defs, count, maxDef);

  const first = from < row ? 0 : entryOf(from);
  const count = (to - row >= page.count ? page.count : entryOf(to)) - first;
  const reps = page.reps && page.reps + first;
  const defs = page.defs && page.defs + first;
  const skipped = valuesIn(page.defs, first);
  const present = valuesIn(defs, count);
  return { count, reps, defs, decoded: skipped + present, skipped, present, positions: 0 };
}
