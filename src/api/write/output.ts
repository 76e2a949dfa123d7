// Where a writer's vectors go.

import { InlayError } from '../../base/errors.js';
import { optionHint, optionName } from '../../base/option-hint.js';
import type { WriteOptions } from '../../file/write/options.js';
import type { Sink, Store } from '../../io/store.js';
import { isLocation, schemeOf, storesFor } from '../../io/stores.js';
import { type NodeWritable, streamSink } from '../../io/stream-sink.js';
import type { Destination, OutputOptions } from './destination.js';

/** A path, a `file:` URL or one of an object store, or a stream, which is ended with the file. */
export type Target = string | URL | WritableStream<Uint8Array> | NodeWritable;

async function writableStore(location: string, storage: WriteOptions['storage']): Promise<Store> {
  const store = await storesFor(storage)(location);
  if (store.create) return store;
  const scheme = schemeOf(location);
  const what = scheme === 'file' ? 'a browser has no files to write' : `${scheme}: URLs cannot be written`;
  throw new InlayError('unsupported', `${what}; use toBytes, a stream or an s3:, gs: or az: URL`);
}

export async function openSink(
  target: Target,
  options: Pick<WriteOptions, 'storage' | 'signal' | 'mode'>,
): Promise<Sink> {
  if (!isLocation(target)) return streamSink(target);
  const location = String(target);
  const store = await writableStore(location, options.storage);
  await (await import('../../catalog/foreign-tables.js')).refuseWriteInTable(store, location, options.signal);
  return store.create!(location, { signal: options.signal, isNew: options.mode === 'create' });
}

export function mayBeDataset(target: Target, { partitionBy, mode }: WriteOptions): boolean {
  return isLocation(target) && (partitionBy !== undefined || mode !== undefined || String(target).endsWith('/'));
}

/** For bytes and streams, which hold one file. */
export function refuseDataset({ partitionBy, mode }: WriteOptions): void {
  if (partitionBy === undefined && mode !== 'append') return;
  const option =
    partitionBy === undefined
      ? `${optionHint({ mode: 'append' })} adds to what is stored`
      : `${optionName('partitionBy')} writes a folder of files`;
  throw new InlayError('invalid-option', `${option}, so its target is a path or an s3:, gs: or az: URL`);
}

export async function openTarget(target: Target, options: OutputOptions): Promise<Destination> {
  if (mayBeDataset(target, options)) {
    const store = await writableStore(String(target), options.storage);
    const dataset = await (await import('./dataset-writer.js')).datasetAt(store, String(target), options);
    if (dataset) return dataset;
    if (options.mode === 'append')
      return (await import('./append/destination.js')).appendingTo({ store, location: String(target) }, options);
  } else refuseDataset(options);
  return openFileTarget(await openSink(target, options), options);
}

/** The file writer loads here, so that a program that only reads never pays for it. */
export async function openFileTarget(sink: Sink, options: OutputOptions): Promise<Destination> {
  try {
    const { FileWriter } = await import('../../file/write/file-writer.js');
    return { begin: (plan) => new FileWriter(sink, plan, options), abort: () => sink.abort() };
  } catch (error) {
    await sink.abort();
    throw error;
  }
}
