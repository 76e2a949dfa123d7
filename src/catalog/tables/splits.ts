// Opens splits of a table. Only its log has a file's deleted rows and column names, so that is read again.
import { InlayError } from '../../base/errors.js';
import { fileChanged } from '../../io/changed.js';
import type { Store } from '../../io/store.js';
import type { Catalog } from '../../scan/catalog.js';
import type { ReadOptions } from '../../scan/options.js';
import type { DatasetContext } from '../dataset-file.js';
import type { Split } from '../input.js';
import { confineToSplit, splitLocationOf } from '../splits/splits.js';
import { openTable } from './open.js';

/** The splits are all of one snapshot of one table. */
export async function openTableSplits(
  splits: readonly Split[],
  store: Store,
  context: DatasetContext,
  options: ReadOptions,
): Promise<Catalog> {
  const { location, snapshot } = splits[0].table!;
  const table = await openTable(store, location, context, { ...options, snapshot, asOf: undefined, where: undefined });
  if (!table) throw new InlayError('io', 'the table is no longer there', { file: store.open(location).name });
  const byLocation = new Map(table.files.map((file) => [splitLocationOf(file.address!), file]));
  const files = [];
  for (const split of splits) {
    const file = byLocation.get(split.file)?.copy();
    if (!file) throw fileChanged(store.open(split.file).name, 'the table no longer has the file that was split');
    files.push(await confineToSplit(file, split, options.signal));
  }
  return { ...table, files };
}
