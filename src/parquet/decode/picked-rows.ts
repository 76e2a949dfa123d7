// Narrows a page's entries and values to the rows that a selection lists, as after a filter.
import { columnsKernel } from '../../kernel/generated/columns.js';
import { filterKernel } from '../../kernel/generated/filter.js';
import { alloc, allocZeroed, copyIn, heap, type Pointer } from '../../kernel/memory.js';
import { gather } from '../../vector/scratch.js';
import type { KernelBytes } from '../encoding/decode/encoded.js';
import { bitsOfIndices, checkIndices, decodeIndices, malformedIndices } from '../encoding/decode/hybrid.js';
import type { Picked } from './picked-range.js';
import { keptBefore, type Selection } from './selection.js';

/** Where more than this share of the values is wanted, most of them lie in runs of eight. */
const DENSE = 0.95;
/** If fewer than one dictionary index in this many is wanted, picking those out is quicker than unpacking them all. */
const SPARSE = 8;

/** The places of the kept ones among `count` entries, in which `row` is the first row to start; and their number. */
function keptEntries(selection: Selection, row: number, reps: Pointer, count: number): [Pointer, number] {
  const kept = selection.kept!;
  const base = row - selection.from;
  const first = keptBefore(selection, reps === 0 ? row : row - 1);
  const end = keptBefore(selection, row + count);
  if (reps === 0) {
    const places = copyIn(kept.subarray(first, end));
    if (base !== 0) columnsKernel().addToAll(places, end - first, -base);
    return [places, end - first];
  }
  const entries = alloc(count * 4);
  const [rowFlags, flags] = [allocZeroed(count + 1), alloc(count)];
  for (let i = first; i < end; i++) heap[rowFlags + 1 + kept[i] - base] = 1;
  filterKernel().flagEntries(reps, count, rowFlags, flags);
  return [entries, columnsKernel().flagPositions(flags, count, 1, entries)];
}

/** `range` has the entries from the selection's first row to its last, and `row` rows start before its page. */
export function pickRows(range: Picked, row: number, selection: Selection, maxDef: number): Picked {
  const { reps, defs, decoded, skipped } = range;
  const [entries, count] = keptEntries(selection, Math.max(row, selection.from), reps, range.count);
  if (count === range.count) return range;
  const hasNulls = range.present < range.count;
  const positions = hasNulls ? alloc(count * 4) : entries;
  const present = hasNulls ? filterKernel().valuePositions(entries, count, defs, maxDef, positions) : count;
  const atEntries = (levels: Pointer): Pointer => levels && gather(levels, 1, entries, count);
  return { count, reps: atEntries(reps), defs: atEntries(defs), decoded, skipped, present, positions };
}

/** Moves the values at the picked positions among a page's decoded ones to `target`. */
export function pickValues(
  all: Pointer,
  width: number,
  picked: Picked,
  target = alloc(picked.present * width),
): Pointer {
  const { decoded, skipped, present, positions } = picked;
  const isDense = present > DENSE * (decoded - skipped) && (width === 4 || width === 8);
  const gatherAt = isDense ? filterKernel().gatherDense : columnsKernel().gather;
  gatherAt(all + skipped * width, width, positions, present, target);
  return target;
}

/** The same for dictionary indices that are still encoded, and must be below `entries`. */
export function pickIndices(
  encoded: KernelBytes,
  picked: Picked,
  entries: number,
  target = alloc(picked.present * 4),
): Pointer {
  const { decoded, skipped, present, positions } = picked;
  const bits = bitsOfIndices(encoded);
  if (present * SPARSE >= decoded || bits === 0)
    return pickValues(decodeIndices(encoded, decoded, entries), 4, picked, target);
  if (!filterKernel().pickWords(encoded.start + 1, encoded.size - 1, bits, skipped, positions, present, target))
    throw malformedIndices();
  checkIndices(target, present, entries);
  return target;
}
