// Cuts the rows of a group that may match into stretches to test, and stretches that are known to match.

import type { Predicate } from '../../compute/predicate/predicate.js';
import { complement, edgesUpTo, intersection, runsOf, setOfRuns } from '../../compute/predicate/sets.js';
import type { Range } from '../../parquet/decode/segments.js';
import type { Selection } from '../../parquet/decode/selection.js';
import type { RowSet, RowVerdict } from './pages.js';

export const rangesOf = (rows: RowSet): Range[] => runsOf(rows) as Range[];

export interface Stretch {
  rows: Range;
  /** The rows of the group that need testing; absent if all of the stretch match. */
  candidates?: RowSet;
}

/** Fewer rows than this are quicker to test with their neighbours than to read apart from them. */
const LEAST_CERTAIN_ROWS = 2 ** 15;

export function stretchesOf(
  { possible, certain, residual }: RowVerdict & { residual: Predicate },
  onlyCounts: boolean,
): Stretch[] {
  const least = onlyCounts || residual === true ? 0 : LEAST_CERTAIN_ROWS;
  const known = rangesOf(certain).filter(([start, end]) => end - start >= least);
  const candidates = intersection([possible, complement(setOfRuns(known))]);
  const stretches: Stretch[] = [];
  let at = 0;
  for (const rows of [...known, undefined]) {
    const open = clipped(candidates, at, rows?.[0] ?? Infinity);
    if (open.length > 0) stretches.push({ rows: [open[0][0], open.at(-1)![1]], candidates });
    if (rows) stretches.push({ rows });
    at = rows?.[1] ?? at;
  }
  return stretches;
}

function clipped(rows: RowSet, from: number, to: number): Range[] {
  const { edges } = rows;
  const ranges: Range[] = [];
  for (let i = edgesUpTo(rows, from) & ~1; edges[i] < to && from < to; i += 2) {
    ranges.push([Math.max(edges[i], from), Math.min(edges[i + 1], to)]);
  }
  return ranges;
}

/** The rows of the set from `from` up to `to`. */
export function selectionOf(rows: RowSet, from: number, to: number): Selection {
  const ranges = clipped(rows, from, to);
  const [first, last] = [ranges[0]?.[0] ?? to, ranges.at(-1)?.[1] ?? to];
  const count = ranges.reduce((total, [start, end]) => total + end - start, 0);
  if (ranges.length <= 1) return { from: first, to: last, kept: undefined, count };
  const kept = new Int32Array(count);
  let slot = 0;
  for (const [start, end] of ranges) for (let row = start; row < end; row++) kept[slot++] = row - first;
  return { from: first, to: last, kept, count };
}
