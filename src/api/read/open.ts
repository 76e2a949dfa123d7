// The public calls that read. The code for more than one file loads only when a source turns out to need it.

import { throwToCaller } from '../../base/caller-stack.js';
import { throwIfAborted } from '../../base/errors.js';
import { snapshot, snapshotOfList } from '../../base/snapshot.js';
import { isSplit, type Split, type SourceInput as StoredInput } from '../../catalog/input.js';
import type { TableState } from '../../catalog/tables/log.js';
import type { SummarizeOptions, SummarizeResult } from '../../catalog/write/summarize.js';
import { type FileSettings, ParquetFile, readFileSchema } from '../../file/read/file.js';
import { type ByteStream, type FileInput, holdStreamErrors, isByteStream, openSource } from '../../io/sources.js';
import type { Source, Store } from '../../io/store.js';
import { isLocation, storesFor } from '../../io/stores.js';
import { decryptionOptionsOf } from '../../parquet/crypto/read-options.js';
import { type Catalog, catalogOfFile, closeCatalog } from '../../scan/catalog.js';
import { type Given, limitsOf, type OptionsFor, type ReadOptions, readOptions } from '../../scan/options.js';
import type { RowOf } from '../../schema/row-type.js';
import { Schema } from '../../schema/schema.js';
import type { Table } from '../../table/table.js';
import { Dataset } from './dataset.js';
import type { HistoryOptions } from './history.js';
import type { Metadata, MetadataOptions } from './metadata.js';
import type { Reopener } from './reopen.js';

/** A file, a folder, a glob, a split, a stream, or a list of these. */
export type SourceInput = StoredInput | ByteStream | readonly (FileInput | Split | ByteStream)[];

/** TypeScript infers no type argument once one is given, so `readRows<Row>(…)` must accept any options. */
type OptionsWith<Claimed> = [Claimed] extends [never] ? object : OptionsFor<Claimed>;

async function closing<Closable extends { close(): Promise<void> }, T>(
  resource: Closable,
  use: (resource: Closable) => Promise<T>,
): Promise<T> {
  try {
    return await use(resource).catch(throwToCaller);
  } finally {
    await resource.close();
  }
}

/** Gives `use` the source with a saved copy for each stream, and a function that removes those copies. */
async function withStreams<T>(
  given: SourceInput,
  { signal }: ReadOptions,
  use: (input: StoredInput, release: () => void) => Promise<T>,
): Promise<T> {
  const input = snapshotOfList(given);
  const sources = [input].flat();
  if (!sources.some(isByteStream)) return use(input as StoredInput, () => {});
  holdStreamErrors(sources);
  return (await import('./streams.js')).withSavedStreams(input, signal, use);
}

/**
 * Tries the source as one file first, so that a single file needs no listing. If `asFile` succeeds, it must close the
 * source.
 */
async function withSource<T>(
  input: StoredInput,
  options: ReadOptions,
  asFile: (source: Source, settings: FileSettings) => Promise<T>,
  asFiles: (files: Catalog, options: ReadOptions) => T | Promise<T>,
): Promise<T> {
  const { signal, storage } = options;
  throwIfAborted(signal);
  const storeOf = storesFor(storage, [input]);
  let failure: unknown;
  if (!Array.isArray(input) && !isSplit(input) && (options.snapshot ?? options.asOf) === undefined) {
    const location = isLocation(input) ? String(input) : undefined;
    const store: Store | undefined = location === undefined ? undefined : await storeOf(location);
    const source = await openSource(input as FileInput, storeOf);
    try {
      return await asFile(source, {
        limits: limitsOf(options),
        signal,
        checksums: options.checksums,
        decryption: decryptionOptionsOf(options),
        address: store && { store, location: location! },
      });
    } catch (error) {
      await source.close();
      // An empty path would otherwise stand for the working folder.
      if (!location) throw error;
      failure = error;
    }
  }
  return asFiles(...(await (await import('../../catalog/open.js')).openFiles(input, options, storeOf, failure)));
}

/**
 * A path to `_metadata` stands for its folder. Only a list of sources is checked for that, so the path is put in one.
 */
function withSummaryListed(input: StoredInput): StoredInput {
  return isLocation(input) && /(^|[/\\])_metadata($|\?)/.test(String(input)) ? [input] : input;
}

function openCatalog(input: StoredInput, options: ReadOptions): Promise<[Catalog, ReadOptions]> {
  return withSource<[Catalog, ReadOptions]>(
    withSummaryListed(input),
    options,
    async (source, settings) => [catalogOfFile(await ParquetFile.open(source, settings)), options],
    (files, settled) => [files, settled],
  ).catch(throwToCaller);
}

function openRestartable(
  given: SourceInput,
  options: ReadOptions,
  isSchemaShown: boolean,
): Promise<[Catalog, ReadOptions, Reopener, () => void]> {
  return withStreams(given, options, async (input, release) => {
    const sources = [input].flat().filter(isLocation).map(String);
    const reopen = async (): Promise<Catalog> => (await openCatalog(input, options))[0];
    return [...(await openCatalog(input, options)), { sources, reopen, isSchemaShown }, release];
  });
}

/** Closes the files of a Dataset that was dropped unclosed. Some edge runtimes have no registry, and no files either. */
const abandoned = globalThis.FinalizationRegistry
  ? new FinalizationRegistry<Catalog>((catalog) => void closeCatalog(catalog).catch(() => {}))
  : undefined;

/** Opens a source for several reads, or for streaming. Close it when done. */
export async function open<Claimed extends object = never, const O extends ReadOptions = OptionsWith<Claimed>>(
  input: SourceInput,
  given?: Given<O, object, Claimed>,
): Promise<Dataset<O, NoInfer<Claimed>>> {
  const [catalog, options, reopener, release] = await openRestartable(input, readOptions(given), true);
  const dataset = new Dataset<O, NoInfer<Claimed>>(catalog, options, reopener, () => {
    abandoned?.unregister(catalog);
    release();
  });
  abandoned?.register(dataset, catalog, catalog);
  return dataset;
}

/** All the rows, as plain objects. A type argument claims their type; `schema` derives it, and checks the file. */
export async function readRows<Claimed extends object = never, const O extends ReadOptions = OptionsWith<Claimed>>(
  input: SourceInput,
  options?: Given<O, object, Claimed>,
): Promise<RowOf<O, NoInfer<Claimed>>[]> {
  // Awaited, so that a stack names this function.
  return await closing(
    new Dataset<O, NoInfer<Claimed>>(...(await openRestartable(input, readOptions(options), false))),
    (dataset) => dataset.allRows(),
  );
}

/** All the rows, as columns. */
export async function readTable<Claimed extends object = never, const O extends ReadOptions = OptionsWith<Claimed>>(
  input: SourceInput,
  options?: Given<O, object, Claimed>,
): Promise<Table<RowOf<O, NoInfer<Claimed>>>> {
  const dataset = new Dataset<ReadOptions>(...(await openRestartable(input, readOptions(options), false)));
  return closing(dataset, () => dataset.table()) as Promise<Table<never>>;
}

export async function readSchema(input: SourceInput, given?: ReadOptions): Promise<Schema> {
  const options = { ...readOptions(given), schema: undefined, where: undefined };
  return withStreams(input, options, (files, release) =>
    withSource(
      withSummaryListed(files),
      options,
      (source, settings) => closing(source, async () => new Schema((await readFileSchema(source, settings)).type)),
      (files) => new Schema(files.type),
    ).finally(release),
  ).catch(throwToCaller);
}

/** What the footer says, or those of all the files together. */
export async function readMetadata(input: SourceInput, given: MetadataOptions = {}): Promise<Metadata> {
  const [sources, taken] = [snapshotOfList(input), snapshot(given)];
  holdStreamErrors([sources].flat());
  const { checkedForMetadata, describeFile, describeFiles } = await import('./metadata.js');
  const options = { ...taken, ...checkedForMetadata(taken), schema: undefined, where: undefined };
  return withStreams(sources, options, (stored, release) =>
    withSource(
      stored,
      options,
      (source, settings) =>
        closing(source, async () => describeFile(await ParquetFile.open(source, settings), options)),
      (files) => describeFiles(files, options),
    ).finally(release),
  ).catch(throwToCaller);
}

/** The states of a Delta Lake or Iceberg table, the oldest first. */
export async function history(source: string | URL, given: HistoryOptions = {}): Promise<TableState[]> {
  const options = snapshot(given);
  return (await import('./history.js')).listStates(source, options).catch(throwToCaller);
}

/** Writes `_metadata` and `_common_metadata` into a dataset's folder, which spare later reads its files' footers. */
export async function summarize(folder: string | URL, given: SummarizeOptions = {}): Promise<SummarizeResult> {
  const options = snapshot(given);
  return (await import('../../catalog/write/summarize.js')).summarize(folder, options).catch(throwToCaller);
}
