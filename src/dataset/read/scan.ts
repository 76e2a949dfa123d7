// One pass over a file's rows.
import { throwIfAborted } from '../../errors.js';
import { columnsFor } from '../../read/assemble.js';
import type { StructType } from '../../schema/types.js';
import type { Batch } from '../../table/rows.js';
import { Scheduler } from '../../threads/scheduler.js';
import { limitsOf, type ReadOptions } from '../options.js';
import type { FileScan } from './chunk.js';
import type { ParquetFile } from './file.js';
import { GroupReader, Projection } from './group.js';
import { planRows } from './plan.js';
import { readAhead } from './read-ahead.js';
import { type Window, windowsOf } from './windows.js';

/** How much is decoded in one piece, and how much may be under way, in bytes. */
export interface Pace {
  window: number;
  ahead: number;
}

/** For a caller that uses each batch and drops it. */
export const STREAMING: Pace = { window: 12 * 2 ** 20, ahead: 24 * 2 ** 20 };
/** For a caller that keeps every batch. */
export const WHOLE: Pace = { window: 256 * 2 ** 20, ahead: 512 * 2 ** 20 };

export async function* scanBatches(
  file: ParquetFile,
  type: StructType,
  options: ReadOptions,
  pace: Pace,
): AsyncGenerator<Batch> {
  const { signal, onProgress, checksums = true } = options;
  throwIfAborted(signal);
  const plans = planRows(file, options);
  const scheduler = new Scheduler(options);
  const scan: FileScan = { file, fetcher: file.fetcher(signal), scheduler, checksums, limits: limitsOf(options) };
  const columns = new Projection(columnsFor(file.schema.root, type));
  const totalRows = plans.reduce((total, { rows }) => total + rows[1] - rows[0], 0);
  function* windows(): Generator<Window> {
    for (const plan of plans) yield* windowsOf(new GroupReader(scan, plan.group), plan, columns, pace.window);
  }
  try {
    let rows = 0;
    for await (const [window, batches] of readAhead(windows(), pace.ahead)) {
      throwIfAborted(signal);
      onProgress?.({ rows: (rows += window.rows), totalRows });
      yield* batches;
    }
  } finally {
    await scheduler.close();
  }
}
