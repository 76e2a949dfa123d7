// Reads rows by their positions in their files.
import type { Selection } from '../parquet/decode/selection.js';
import type { Batch } from '../vector/batch.js';
import { countUpTo } from '../vector/vector.js';
import type { DataFile } from './catalog.js';
import type { LiveRows } from './deleted-rows.js';
import { FileScanPlan } from './file-plan.js';
import { Planner } from './planner.js';
import { KEEPING_BATCHES, scan } from './scan.js';

/** Presents every other row of the file as deleted, so that a plain scan skips it. */
class ChosenRows implements LiveRows {
  constructor(private readonly positions: readonly number[]) {}

  liveBefore(position: number): number {
    return countUpTo(this.positions, position - 1);
  }

  positionAfter(count: number): number {
    return count === 0 ? 0 : this.positions[count - 1] + 1;
  }

  without({ from, to }: Selection, firstRow: number): Selection {
    const inside = this.positions.slice(this.liveBefore(firstRow + from), this.liveBefore(firstRow + to));
    if (inside.length === 0) return { from, to, kept: new Int32Array(0), count: 0 };
    const kept = Int32Array.from(inside, (position) => position - inside[0]);
    return { from: inside[0] - firstRow, to: inside.at(-1)! + 1 - firstRow, kept, count: kept.length };
  }
}

function planOf(file: DataFile, positions: readonly number[]): FileScanPlan {
  const rows = new ChosenRows(positions);
  let end = 0;
  const groups = file.outline!.groupRows.flatMap((count, group) =>
    rows.liveBefore(end) < rows.liveBefore((end += count)) ? group : [],
  );
  const { name, source, address, size, outline, constants } = file;
  const entry: DataFile = {
    ...{ name, source, address, size, outline, constants },
    deletedRows: { load: async () => rows },
    open: (signal) => file.open(signal),
    hold: () => file.hold(),
    release: () => file.release(),
    use: (work) => file.use(work),
    close: () => file.close(),
  };
  return new FileScanPlan(entry, groups);
}

/** The planner's columns, of just these rows. Each file has been opened, and its positions rise. */
export function scanChosenRows(
  { catalog, projected, options }: Planner,
  chosen: readonly [file: DataFile, positions: number[]][],
): AsyncGenerator<Batch> {
  const unfiltered = { ...options, where: undefined, offset: 0, limit: undefined, onProgress: undefined };
  const plans = chosen.map(([file, positions]) => planOf(file, positions));
  return scan(new Planner(catalog, projected, unfiltered, plans, undefined), KEEPING_BATCHES);
}
