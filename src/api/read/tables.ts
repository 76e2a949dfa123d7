// Gives a read as Tables. It loads on first use, so that a browser that only reads rows never fetches Table and its
// builders.
import { throwIfAborted } from '../../base/errors.js';
import type { ReadOptions } from '../../scan/options.js';
import type { StructType } from '../../schema/types.js';
import { Table, type TableContext } from '../../table/table.js';
import type { Batch } from '../../vector/batch.js';

export { Table };

export async function* streamTables<Row>(
  type: StructType,
  batches: AsyncIterable<Batch>,
  context: TableContext,
  { batchSize, signal }: ReadOptions,
): AsyncGenerator<Table<Row>, void> {
  let rest: Batch[] = [];
  let held = 0;
  for await (const batch of batches) {
    rest.push(batch);
    held += batch.vector.length;
    if (held < (batchSize ?? 0)) continue;
    const table = new Table<Row>(type, rest, context);
    const size = batchSize ?? table.numRows;
    let start = 0;
    for (; size > 0 && start + size <= table.numRows; start += size) {
      throwIfAborted(signal);
      yield size === table.numRows ? table : table.slice(start, start + size);
    }
    rest = [...table.slice(start).batches];
    held -= start;
  }
  if (held > 0) yield new Table(type, rest, context);
}
