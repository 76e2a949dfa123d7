// Which rows of a group are wanted, and which entries of a page belong to them.
import { columnsKernel } from '../kernel/generated/columns.js';
import { decodeKernel } from '../kernel/generated/decode.js';
import { alloc, type Pointer } from '../kernel/memory.js';
import { gather } from '../table/scratch.js';
import type { Levels } from './page.js';

/** The rows of a group from `from` up to `to`. */
export interface Selection {
  from: number;
  to: number;
  /** A byte for each of those rows: 1 to keep it, 0 to leave it out. */
  mask?: Uint8Array;
  /** How many are kept. */
  count: number;
}

export function selectsAny({ from, to, mask }: Selection, start: number, end: number): boolean {
  if (start >= to || end <= from || start >= end) return false;
  return !mask || mask.subarray(Math.max(start - from, 0), end - from).includes(1);
}

/** The row of the group that the kept row numbered `slot` is. */
export function selectedRow({ from, mask }: Selection, slot: number): number {
  if (!mask) return from + slot;
  let row = -1;
  for (let left = slot; left >= 0; left--) row = mask.indexOf(1, row + 1);
  return from + row;
}

/** The wanted entries of a page. */
export interface Picked extends Levels {
  /** How many of the page's values must be decoded, and how many of those come before the first wanted row. */
  decoded: number;
  skipped: number;
  /** How many values are wanted; and unless they are all the rest, their positions after the skipped ones. */
  present: number;
  positions: Pointer;
}

/** `row` rows start before the page. `mask` is the selection's, in kernel memory. */
export function pickEntries(page: Levels, row: number, { from, to }: Selection, mask: Pointer, maxDef: number): Picked {
  const entryOf = (wanted: number): number =>
    page.reps === 0 ? Math.min(wanted - row, page.count) : decodeKernel().rowStart(page.reps, page.count, wanted - row);
  const valuesIn = (defs: Pointer, count: number): number =>
    defs === 0 ? count : columnsKernel().countFlags(defs, count, maxDef);

  const first = from < row ? 0 : entryOf(from);
  let count = (to - row >= page.count ? page.count : entryOf(to)) - first;
  let reps = page.reps && page.reps + first;
  let defs = page.defs && page.defs + first;
  const skipped = valuesIn(page.defs, first);
  let present = valuesIn(defs, count);
  const decoded = skipped + present;
  let positions = 0;
  if (mask !== 0) {
    const rowFlags = mask + Math.max(row - from, 0);
    const flags = reps === 0 ? rowFlags : alloc(count);
    if (reps !== 0) decodeKernel().flagEntries(reps, count, rowFlags - 1, flags);
    const entries = alloc(count * 4);
    const kept = columnsKernel().flagPositions(flags, count, 1, entries);
    if (kept < count) {
      positions = present === count ? entries : alloc((present + 1) * 4);
      present = present === count ? kept : decodeKernel().flaggedValues(flags, defs, count, maxDef, positions);
      reps &&= gather(reps, 1, entries, kept);
      defs &&= gather(defs, 1, entries, kept);
      count = kept;
    }
  }
  return { count, reps, defs, decoded, skipped, present, positions };
}
