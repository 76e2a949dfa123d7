// Arrow files and streams, and Tables, as a conversion's input.

import { sharesDescriptors } from '#host/files';
import { located, throwIfAborted } from '../../base/errors.js';
import { Executor, type ThreadOptions } from '../../exec/executor.js';
import { mapOrdered } from '../../exec/ordered.js';
import { bodyJob } from '../../formats/arrow/body.js';
import { type LoadedMessage, type Message, readFromSource, readIPC, storedBody } from '../../formats/arrow/read.js';
import { type FileInput, openSource } from '../../io/sources.js';
import type { Source as OpenFile } from '../../io/store.js';
import { storesFor } from '../../io/stores.js';
import { Table } from '../../table/table.js';
import { isOwned, own } from '../../vector/ownership.js';
import type { Vector } from '../../vector/vector.js';
import { nameOf } from './formats.js';
import { expandGlobs } from './globs.js';
import { type Input, type Listeners, selecting } from './input.js';
import type { ConvertOptions } from './options.js';
import { Pipe, type Source } from './sources.js';

/** For each worker. */
const AHEAD_BYTES = 12 * 2 ** 20;

const hasDictionary = ({ dictionary, children }: Vector): boolean => !!dictionary || children.some(hasDictionary);

/** The table in the type that all sources share. Where it has that type already, its batch stays owned. */
function conformed(table: Table, empty: Table): Table {
  const owned = table.batches.map(({ vector }) => vector).filter(isOwned);
  const result = Table.concat(empty, table);
  for (const { vector } of result.batches) if (owned.includes(vector)) own(vector);
  return result;
}

/** Has threads read and decompress the bodies of a local file's messages, a few ahead of their use. */
function loaderOnThreads(file: OpenFile, size: number, options: ThreadOptions, onRead: (bytes: number) => void) {
  return (messages: AsyncIterable<Message>): AsyncGenerator<LoadedMessage> => {
    const executor = new Executor(options);
    executor.expect(size);
    async function load({ header, body: { offset, length } }: Message): Promise<LoadedMessage> {
      const body = storedBody(header, { descriptor: file.descriptor!(), offset, size: length });
      const buffers = await executor.run(bodyJob, body, length).finally(() => file.checkUnchanged?.());
      onRead(length);
      return [header, buffers];
    }
    return mapOrdered(messages, load, {
      budget: () => AHEAD_BYTES * (executor.threads - 1),
      costOf: ({ body }) => body.length,
      cancel: () => executor.close(),
    });
  };
}

export async function arrowInput(given: Source[], options: ConvertOptions, { onProgress }: Listeners): Promise<Input> {
  const sources = await expandGlobs(given, options);
  const { signal } = options;
  const storeOf = storesFor(options.storage);

  async function* streamTables(source: Source, index: number): AsyncGenerator<Table> {
    if (source instanceof Table) return yield source as Table;
    if (source instanceof Pipe) return yield* readIPC(source);
    const file = await openSource(source as FileInput, storeOf);
    try {
      const { size } = await file.tail(1, signal);
      let bytes = 0;
      const count = (length: number): void =>
        onProgress({ stage: 'convert', fraction: (index + Math.min(1, (bytes += length) / size)) / sources.length });
      const read = (offset: number, length: number): Promise<Uint8Array> => {
        count(length);
        return file.read(offset, length, signal);
      };
      const load = sharesDescriptors && file.descriptor ? loaderOnThreads(file, size, options, count) : undefined;
      for await (const table of readFromSource({ size, read }, load)) {
        // Each batch of a local file is read into buffers of its own. Its dictionaries, though, serve other batches too.
        const [batch, ...others] = table.batches;
        if (file.descriptor && batch && others.length === 0 && !hasDictionary(batch.vector)) own(batch.vector);
        yield table;
      }
    } catch (error) {
      throw located(error, { file: file.name }, 'corrupt-data');
    } finally {
      await file.close();
    }
  }

  // A schema comes with the first batch. That is kept only where it cannot be read again, or is the next one needed.
  const readers: { first?: Table; rest: AsyncGenerator<Table> }[] = [];
  const close = async (): Promise<void> => void (await Promise.all(readers.map(({ rest }) => rest.return(undefined))));
  let empty: Table | undefined;
  for (const [index, source] of sources.entries()) {
    try {
      const rest = streamTables(source, index);
      readers[index] = { rest };
      const first: Table = (await rest.next()).value;
      empty = Table.concat([empty ?? [], first.slice(0, 0)].flat());
      if (index === 0 || source instanceof Pipe) readers[index].first = first;
      else readers[index].rest = await rest.return(undefined).then(() => streamTables(source, index));
    } catch (error) {
      await close();
      throw located(error, { file: nameOf(source) });
    }
  }

  const isRepeatable = !sources.some((source) => source instanceof Pipe);
  async function* tables(): AsyncGenerator<Table> {
    for (const [index, { first, rest }] of readers.entries()) {
      if (isRepeatable) readers[index] = { rest: streamTables(sources[index], index) };
      try {
        if (first) yield conformed(first, empty!);
        for await (const table of rest) {
          throwIfAborted(signal);
          yield conformed(table, empty!);
        }
      } finally {
        await rest.return(undefined);
      }
    }
  }
  return selecting({ empty: empty!, tables, close, isRepeatable }, options, nameOf(sources[0]));
}
