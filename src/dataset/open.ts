// The public calls that read.
import { throwIfAborted } from '../errors.js';
import { type FileInput, sourceOf } from '../io/sources.js';
import type { Source } from '../io/store.js';
import { storesFor } from '../io/stores.js';
import type { RowOf } from '../schema/row-type.js';
import { Schema } from '../schema/schema.js';
import type { Table } from '../table/table.js';
import { Dataset } from './dataset.js';
import type { Metadata, MetadataOptions } from './metadata.js';
import { type Given, limitsOf, type ReadOptions, readOptions } from './options.js';
import { type FileSettings, ParquetFile, readFileSchema } from './read/file.js';

export type SourceInput = FileInput;

async function sourceFor(input: SourceInput, options: ReadOptions): Promise<[Source, FileSettings]> {
  throwIfAborted(options.signal);
  return [await sourceOf(input, storesFor(options.storage)), { limits: limitsOf(options), signal: options.signal }];
}

async function closing<Closable extends { close(): Promise<void> }, T>(
  resource: Closable,
  use: (resource: Closable) => Promise<T>,
): Promise<T> {
  try {
    return await use(resource);
  } finally {
    await resource.close();
  }
}

/** Opens a source for several reads, or for streaming. Close it when done. */
export async function open<const O extends ReadOptions = object>(
  input: SourceInput,
  given?: Given<O>,
): Promise<Dataset<O>> {
  const options = readOptions(given);
  const [source, settings] = await sourceFor(input, options);
  try {
    return new Dataset(await ParquetFile.open(source, settings), options);
  } catch (error) {
    await source.close();
    throw error;
  }
}

/** All the rows, as plain objects. */
export async function readRows<const O extends ReadOptions = object>(
  input: SourceInput,
  options?: Given<O>,
): Promise<RowOf<O>[]> {
  return closing(await open<O>(input, options), (dataset) => dataset.allRows(options ?? {}));
}

/** All the rows, as columns. */
export async function readTable<const O extends ReadOptions = object>(
  input: SourceInput,
  options?: Given<O>,
): Promise<Table<RowOf<O>>> {
  return closing(await open<ReadOptions>(input, options), (dataset) => dataset.table()) as Promise<Table<never>>;
}

export async function readSchema(input: SourceInput, options?: ReadOptions): Promise<Schema> {
  const [source, settings] = await sourceFor(input, readOptions(options));
  return closing(source, async () => new Schema((await readFileSchema(source, settings)).type));
}

/** What one file's footer says. */
export async function readMetadata(input: SourceInput, options: MetadataOptions = {}): Promise<Metadata> {
  const { checkedForMetadata, metadataOf } = await import('./metadata.js');
  const [source, settings] = await sourceFor(input, checkedForMetadata(options));
  return closing(source, async () => metadataOf(await ParquetFile.open(source, settings), options));
}
