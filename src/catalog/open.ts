// Opens any source that is not one plain file.

import { InlayError, invalidOption } from '../base/errors.js';
import { mapConcurrently } from '../exec/concurrent.js';
import { carriedKeyValues } from '../file/read/file.js';
import { MOST_RESTARTS } from '../io/restart.js';
import type { FileInput } from '../io/sources.js';
import type { Store } from '../io/store.js';
import { isLocation } from '../io/stores.js';
import { decryptionOptionsOf } from '../parquet/crypto/options.js';
import type { Catalog } from '../scan/catalog.js';
import { limitsOf, type ReadOptions } from '../scan/options.js';
import { FILES_AT_ONCE } from '../scan/planner.js';
import { resolveSchema } from '../schema/schema.js';
import { structOf } from '../schema/types.js';
import { straddlesCommit } from './commit/straddle.js';
import { columnConfirmer } from './confirm-columns.js';
import { DatasetContext, type DatasetFile } from './dataset-file.js';
import { needsWriterForNull, resolveDatasetSchema } from './dataset-schema.js';
import { FileFinder } from './find.js';
import { mayBeTable } from './foreign-tables.js';
import { isSplit, type SourceInput, type Split } from './input.js';

/** The files of all the inputs. They are listed again if a commit came between two of the listings. */
async function findTogether<T>(
  inputs: T[],
  finder: FileFinder,
  find: (input: T) => Promise<DatasetFile | DatasetFile[]>,
): Promise<DatasetFile[]> {
  for (let round = 1; round <= MOST_RESTARTS; round++) {
    const start = performance.now();
    const found = await mapConcurrently(inputs, FILES_AT_ONCE, find);
    if (!(await straddlesCommit(finder.listings.splice(0), start))) return found.flat();
    for (const file of found.flat()) file.dropFooter();
  }
  throw new InlayError('io', `the sources were written to during each of ${MOST_RESTARTS} listings`);
}

/**
 * Returns the catalog, and the options with a split's own added. `failure` is the error from trying the input as one
 * file.
 */
export async function openFiles(
  input: SourceInput,
  given: ReadOptions,
  storeOf: (location: string) => Promise<Store>,
  failure?: unknown,
): Promise<[Catalog, ReadOptions]> {
  const inputs = [input].flat() as (FileInput | Split)[];
  if (inputs.length === 0) throw new InlayError('invalid-option', 'the list of sources is empty');
  const [options, filters = []] = inputs.some(isSplit)
    ? (await import('./splits/splits.js')).withSplits(inputs, given)
    : [given];
  const { signal } = options;
  const schema = options.schema === undefined ? undefined : resolveSchema(options.schema);
  const context = new DatasetContext(limitsOf(options), options.checksums, decryptionOptionsOf(options));
  const finder = new FileFinder({ context, storeOf, signal, hasSchema: schema !== undefined });
  const [only] = inputs;
  if (isSplit(only) && only.table) {
    const { openTableSplits } = await import('./tables/splits.js');
    const table = await openTableSplits(inputs as Split[], await storeOf(only.table.location), context, options);
    return [{ ...table, filters }, options];
  }
  const location = inputs.length === 1 && isLocation(only) ? String(only) : undefined;
  const store = location === undefined ? undefined : await storeOf(location);
  const asTable = async (): Promise<Catalog | undefined> =>
    store && (await import('./tables/open.js')).openTable(store, location!, context, options);
  if ((options.snapshot ?? options.asOf) !== undefined) {
    const table = await asTable();
    if (table) return [table, options];
    throw invalidOption(options.asOf === undefined ? 'snapshot' : 'asOf', 'is for one Delta Lake or Iceberg table');
  }
  let files: DatasetFile[];
  try {
    files = await findTogether(inputs, finder, async (one) =>
      isSplit(one)
        ? (await import('./splits/splits.js')).confineToSplit(
            finder.fileAt(await storeOf(one.file), one.file),
            one,
            signal,
          )
        : finder.find(one, failure),
    );
  } catch (error) {
    // Delta Lake and Iceberg are tried only after a failure, so that a plain folder costs no extra request.
    const table = store && mayBeTable(store, location!, error) ? await asTable() : undefined;
    if (!table) throw error;
    return [table, options];
  }
  if (files.length === 0) {
    const { emptySummary } = finder;
    if (!emptySummary) throw new InlayError('io', 'the dataset holds no Parquet files');
    const resolved = {
      type: structOf(emptySummary.schema.type.fields),
      keys: [],
      keyValues: carriedKeyValues(emptySummary.sharableKeyValues),
    };
    return [{ name: emptySummary.name, files: [], ...resolved, filters }, options];
  }
  await mapConcurrently(files.filter(needsWriterForNull), FILES_AT_ONCE, (file) => file.readFooter(signal));
  const others = files.length > 1 ? ` and ${files.length - 1} more` : '';
  const name = failure instanceof InlayError && failure.file ? failure.file : files[0].name + others;
  // The `schema` option replaces the footers' types, unless there is only one file and its footer has been read.
  const [{ outline, folders }] = files;
  const usesOwnFooter = files.length === 1 && outline && folders.length === 0 && !inputs.some(isSplit);
  const resolved = resolveDatasetSchema(files, usesOwnFooter ? undefined : schema);
  // A split's schema came from its whole dataset, so only the caller's `schema` needs confirming.
  const confirmColumns =
    given.schema !== undefined && !usesOwnFooter ? columnConfirmer(name, files, resolved.keys) : undefined;
  return [{ name, files, ...resolved, filters, confirmColumns }, options];
}
