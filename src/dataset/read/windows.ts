// Cuts a scan into windows of rows, each of which is decoded as one piece.
import { located } from '../../errors.js';
import { type Selection, selectedRow } from '../../read/selection.js';
import type { Batch } from '../../table/rows.js';
import { VectorOverflow } from '../../table/scratch.js';
import type { GroupReader, Projection } from './group.js';
import type { GroupPlan } from './plan.js';

/** A piece of a scan that has not started. */
export interface Window {
  /** About the bytes that it works through. */
  cost: number;
  /** The rows that it looks at. */
  rows: number;
  read(): Promise<Batch[]>;
}

const MAX_ROWS = 2 ** 20;
/** Each column of a window costs some work of its own, so a wide window is never cut below this for each. */
const LEAST_BYTES_PER_COLUMN = 2 ** 16;

export function* windowsOf(
  group: GroupReader,
  { rows: [start, end] }: GroupPlan,
  columns: Projection,
  bytes: number,
): Generator<Window> {
  const costPerRow = group.cost(columns) / group.numRows;
  const budget = Math.max(bytes, columns.parts.length * LEAST_BYTES_PER_COLUMN);
  const count = Math.ceil((end - start) / Math.max(1, Math.min(MAX_ROWS, Math.floor(budget / costPerRow))));
  const length = Math.ceil((end - start) / count);
  const skips = end - start < group.numRows;
  for (let from = start; from < end; from += length) {
    const rows = Math.min(length, end - from);
    yield {
      cost: rows * costPerRow,
      rows,
      read: () => readBatches(group, columns, { from, to: from + rows, count: rows }, skips),
    };
  }
}

/** One batch, or several where one cannot hold a column's text. */
async function readBatches(
  group: GroupReader,
  columns: Projection,
  selection: Selection,
  skips: boolean,
): Promise<Batch[]> {
  const { firstRow } = group;
  const file = group.scan.file.name;
  try {
    const vector = await group.read(columns, selection, skips);
    return [{ vector, file, rowOf: rowFinder(firstRow, selection) }];
  } catch (error) {
    if (!(error instanceof VectorOverflow)) throw error;
    const { from, to } = selection;
    if (to - from === 1) throw located(error, { file, row: firstRow + to });
    const middle = Math.floor((from + to) / 2);
    const first = await readBatches(group, columns, narrow(selection, from, middle), skips);
    return [...first, ...(await readBatches(group, columns, narrow(selection, middle, to), skips))];
  }
}

/** Apart from its caller, so that a batch does not keep the readers and their bytes alive. */
function rowFinder(firstRow: number, selection: Selection): (slot: number) => number {
  return (slot) => firstRow + selectedRow(selection, slot);
}

function narrow(selection: Selection, from: number, to: number): Selection {
  const mask = selection.mask?.subarray(from - selection.from, to - selection.from);
  return { from, to, mask, count: mask ? mask.reduce((total, flag) => total + flag, 0) : to - from };
}
