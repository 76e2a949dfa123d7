// Parquet as a conversion's output.
import { provenances } from '../../catalog/commit/provenance.js';
import type { OrderBy } from '../../compute/sort/order-by.js';
import type { WriteOptions } from '../../file/write/options.js';
import { mayHoldSelfReferences } from '../../file/write/self-references.js';
import { recordedOrder } from '../../parquet/encode/plan.js';
import { write } from '../write/index.js';
import { mayBeDataset, openSink, type Target } from '../write/output.js';
import type { Input } from './input.js';
import type { ConvertOptions } from './options.js';

/**
 * With only these options, row groups can be copied undecoded. `compression` allows that only if it names their codec.
 */
const OPTIONS_OF_A_COPY = ['compression', 'keyValues', 'jobs', 'signal', 'storage'];

/** Under `orderBy`, the keys that are among the input's columns. */
async function orderOf({ order, dataset }: Input): Promise<OrderBy | undefined> {
  const [catalog, options] = dataset?.catalogAndOptions() ?? [];
  if (options?.orderBy === undefined) return order;
  const { planSort, visibleOrder } = await import('../../scan/order/sort-plan.js');
  const projected = dataset!.projected();
  return visibleOrder(projected, planSort(catalog!.type, projected, options.orderBy));
}

/** Returns the number of rows. Row groups in which nothing changes are copied undecoded. */
export async function writeParquet(input: Input, target: Target, options: ConvertOptions): Promise<number> {
  const { columnOptions, ...others } = options;
  const writing = { ...others, columns: columnOptions } as WriteOptions;
  const order = await orderOf(input);
  // A schema may give the keys other types, in which the rows have another order.
  if (order && options.schema === undefined) writing.sortedBy ??= recordedOrder(input.empty.type, { orderBy: order });
  const changes =
    order ||
    input.isPartial ||
    Object.entries(options).some(([name, value]) => value !== undefined && !OPTIONS_OF_A_COPY.includes(name));
  if (input.dataset && !changes && !mayHoldSelfReferences(input.empty.type) && !mayBeDataset(target, writing)) {
    const { copyRowGroups } = await import('../write/copy-row-groups.js');
    const createSink = () => openSink(target, writing);
    const rows = await copyRowGroups(input.dataset, input.empty.context.keyValues, createSink, writing, input.close);
    if (rows !== undefined) return rows;
  }
  const tables = input.tables();
  if (input.dataset) provenances.set(tables, provenances.get(input.dataset)!);
  return (await write(target, tables, writing)).rows;
}
