// Replaces a file with its own rows and some more, unless another writer was quicker. Then it starts again.

import { InlayError, throwIfAborted } from '../../../base/errors.js';
import { planExactCast } from '../../../compute/cast/exact.js';
import { carriedKeyValues } from '../../../file/read/file.js';
import { keyValuesFor } from '../../../file/write/carried.js';
import { FileWriter } from '../../../file/write/file-writer.js';
import type { WriteOptions } from '../../../file/write/options.js';
import { mayHoldSelfReferences } from '../../../file/write/self-references.js';
import { unlessAborted } from '../../../io/abort.js';
import { isFileChanged } from '../../../io/changed.js';
import { MOST_RESTARTS } from '../../../io/restart.js';
import type { CustomSource } from '../../../io/sources.js';
import type { Address, Sink } from '../../../io/store.js';
import { keyValuesOf, planFile } from '../../../parquet/encode/plan.js';
import { typeEquals } from '../../../schema/equals.js';
import { type KeyValues, withLaterRows } from '../../../schema/key-values.js';
import type { StructType } from '../../../schema/types.js';
import { open } from '../../read/open.js';
import { copyRowGroups } from '../copy-row-groups.js';
import { compressionOf, openStored, type StoredFile } from './stored-file.js';

const LONGEST_WAIT_MS = 1000;

/** The new rows, as a file of their own. */
export interface Addition {
  bytes: CustomSource;
  type: StructType;
}

/** Rows that are added to a file may bring no column that it lacks. */
export function planAppending(from: StructType, to: StructType, file: string): ReturnType<typeof planExactCast> {
  const has = ({ fields }: StructType, column: string): boolean => fields.some(({ name }) => name === column);
  const extra = from.fields.find(({ name }) => !has(to, name));
  const missing = to.fields.find(({ name, type }) => !type.nullable && !has(from, name));
  if (!extra && !missing) return planExactCast(from, to);
  const reason = extra
    ? 'the file has no such column; only a folder can gain one in an append'
    : 'the new rows lack the column, which the file does not allow to be null';
  throw new InlayError('invalid-schema', reason, { file, column: (extra ?? missing)!.name });
}

/** For row groups that cannot be copied, as where their writer stores a type in another way than Inlay. */
async function rewrite(
  stored: StoredFile,
  added: CustomSource,
  carried: KeyValues,
  createSink: () => Promise<Sink>,
  options: WriteOptions,
): Promise<void> {
  const { type } = stored.file.schema;
  const { jobs, signal } = options;
  const compression = options.compression ?? compressionOf(stored.file);
  const settings = { ...options, compression, sortedBy: undefined, orderBy: undefined, onProgress: undefined };
  const plan = { ...planFile(type, settings), keyValues: keyValuesOf(carried, options.keyValues) };
  plan.checkpointKeyValues = await keyValuesFor(plan, undefined, options.keyValues);
  const writer = new FileWriter(await createSink(), plan, settings);
  try {
    for (const source of [stored.bytes, added]) {
      const dataset = await open(source, { jobs, signal });
      try {
        for await (const table of dataset.batches()) {
          const cast = planAppending(table.type, type, stored.file.name);
          for (const { vector } of table.batches) await writer.add(cast(vector));
        }
      } finally {
        await dataset.close();
      }
    }
    await writer.close();
  } finally {
    await writer.stop();
  }
}

async function join(stored: StoredFile, added: Addition, createSink: () => Promise<Sink>, options: WriteOptions) {
  const { file } = stored;
  const { signal, keyValues } = options;
  if (mayHoldSelfReferences(file.schema.type)) {
    const reason = 'a FILE value may point at bytes inside the file, which an append would lose';
    throw new InlayError('unsupported', reason, { file: file.name });
  }
  const own = await open(added.bytes, { signal });
  const { context } = await own.table({ limit: 0 }).finally(() => own.close());
  const carried = withLaterRows(carriedKeyValues(file.keyValues), context.keyValues ?? {});
  // The types differ only if another writer has made the file since this append began.
  if (typeEquals(file.schema.type, added.type)) {
    const both = await open([stored.bytes, added.bytes], { signal });
    const copied = await copyRowGroups(both, carried, createSink, { signal, keyValues }, async () => {}).finally(() =>
      both.close(),
    );
    if (copied !== undefined) return;
  }
  await rewrite(stored, added.bytes, carried, createSink, options);
}

const COPIED_AT_ONCE = 2 ** 22;

async function copyWhole({ size, read }: CustomSource, sink: Sink): Promise<void> {
  for (let at = 0; at < size; at += COPIED_AT_ONCE)
    await sink.write([(await read(at, Math.min(COPIED_AT_ONCE, size - at))) as Uint8Array]);
  await sink.commit();
}

/** Gives the size of the new file. */
async function attempt(address: Address, added: Addition, options: WriteOptions): Promise<number> {
  const { signal } = options;
  const stored = await openStored(address, signal);
  let sink: Sink | undefined;
  let size = 0;
  async function createSink(): Promise<Sink> {
    const own = (sink = await address.store.create!(address.location, {
      signal,
      isNew: !stored,
      ifVersion: stored?.version,
    }));
    return {
      write(parts) {
        throwIfAborted(signal);
        for (const { length } of parts) size += length;
        return own.write(parts);
      },
      async commit() {
        // On Windows an open file cannot be replaced.
        await stored?.close();
        throwIfAborted(signal);
        await own.commit();
      },
      abort: () => own.abort(),
    };
  }
  try {
    await (stored ? join(stored, added, createSink, options) : copyWhole(added.bytes, await createSink()));
    return size;
  } catch (error) {
    await sink?.abort();
    throw error;
  } finally {
    await stored?.close();
  }
}

/** Runs `work` again for as long as other writers change the file under it. */
export async function untilUnchanged<T>(work: () => Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  for (let attempts = 1; ; attempts++) {
    try {
      return await work();
    } catch (error) {
      if (!isFileChanged(error) || attempts === MOST_RESTARTS) throw error;
      const delay = Math.random() * Math.min(2 ** attempts, LONGEST_WAIT_MS);
      await unlessAborted(() => new Promise((resolve) => setTimeout(resolve, delay)), signal);
    }
  }
}

/** The last append to each file. Those of one program take turns, so that none copies the file in vain. */
const lastAppends = new Map<string, Promise<unknown>>();

/** Gives the size of the new file. */
export function addToFile(address: Address, added: Addition, options: WriteOptions): Promise<number> {
  const { location } = address;
  const before = lastAppends.get(location);
  const done = unlessAborted(() => before, options.signal).then(() =>
    untilUnchanged(() => attempt(address, added, options), options.signal),
  );
  const last = Promise.allSettled([before, done]).then(() => {
    if (lastAppends.get(location) === last) lastAppends.delete(location);
  });
  lastAppends.set(location, last);
  return done;
}
