// Which rows of a group are wanted, and which entries of a page belong to them.
import { columnsKernel } from '../../kernel/generated/columns.js';
import { decodeKernel } from '../../kernel/generated/decode.js';
import { alloc, allocZeroed, copyIn, heap, type Pointer } from '../../kernel/memory.js';
import { gather } from '../../vector/scratch.js';
import { countUpTo } from '../../vector/vector.js';
import type { Levels } from './page.js';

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
function keptBefore({ from, count, kept }: Selection, row: number): number {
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

/** Where more than this share of the values is wanted, most of them lie in runs of eight. */
const DENSE = 0.95;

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

/** The places of the kept ones among `count` entries, in which `row` is the first row to start; and their number. */
function keptEntries(selection: Selection, row: number, reps: Pointer, count: number): [Pointer, number] {
  const kept = selection.kept!;
  const base = row - selection.from;
  const first = keptBefore(selection, reps === 0 ? row : row - 1);
  const end = keptBefore(selection, row + count);
  if (reps === 0) {
    const places = copyIn(kept.subarray(first, end));
    columnsKernel().addToAll(places, end - first, -base);
    return [places, end - first];
  }
  const entries = alloc(count * 4);
  const [rowFlags, flags] = [allocZeroed(count + 1), alloc(count)];
  for (let i = first; i < end; i++) heap[rowFlags + 1 + kept[i] - base] = 1;
  decodeKernel().flagEntries(reps, count, rowFlags, flags);
  return [entries, columnsKernel().flagPositions(flags, count, 1, entries)];
}

/** `row` rows start before the page. */
export function pickEntries(page: Levels, row: number, selection: Selection, maxDef: number): Picked {
  const { from, to } = selection;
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
  if (selection.kept) {
    const [entries, kept] = keptEntries(selection, Math.max(row, from), reps, count);
    if (kept < count) {
      positions = present === count ? entries : alloc(kept * 4);
      present = present === count ? kept : decodeKernel().valuePositions(entries, kept, defs, maxDef, positions);
      reps &&= gather(reps, 1, entries, kept);
      defs &&= gather(defs, 1, entries, kept);
      count = kept;
    }
  }
  return { count, reps, defs, decoded, skipped, present, positions };
}

/** The wanted ones among a page's decoded values. If they must be moved, it is to `room`. */
export function pickValues(all: Pointer, width: number, picked: Picked, room?: Pointer): Pointer {
  const { decoded, skipped, present, positions } = picked;
  if (positions === 0) return all + skipped * width;
  const target = room ?? alloc(present * width);
  const isDense = present > DENSE * (decoded - skipped);
  columnsKernel()[isDense ? 'gatherDense' : 'gather'](all + skipped * width, width, positions, present, target);
  return target;
}
