// Pulls the data of a `write` or `toBytes` call into a session, no faster than the target takes it.

import { InlayError } from '../../base/errors.js';
import { show } from '../../base/show.js';
import { holderOf, provenances } from '../../catalog/commit/provenance.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import type { WriteOptions, WriteResult } from '../../file/write/options.js';
import { Table } from '../../table/table.js';
import { Inference } from '../../values/infer.js';
import { checkArrayLength } from '../../values/row-size.js';
import { loadTypes } from '../load-types.js';
import type { OutputOptions } from './destination.js';
import type { InputConverter } from './input-converter.js';
import type { WriteSession } from './session.js';

// biome-ignore lint/suspicious/noExplicitAny: a Table both takes and gives rows, so no other type covers them all
export type AnyTable = Table<any>;
/**
 * A stream's item is a row, an array of rows, or a Table. Arrays are listed apart from other iterables, so that a
 * compile error names the wrong field.
 */
export type WriteData<Row = object> =
  | readonly Row[]
  | AnyTable
  | Iterable<Row | readonly Row[] | AnyTable>
  | AsyncIterable<Row | readonly Row[] | AnyTable>;

const isAsync = (data: object): data is AsyncIterable<unknown> => Symbol.asyncIterator in data;
const isBatch = (item: unknown): item is AnyTable | unknown[] => item instanceof Table || Array.isArray(item);

/** Refuses what is not data, and adds to the options what the data tells of itself. */
export function describeData(data: unknown, given: WriteOptions): OutputOptions {
  const options = { ...given, provenance: provenances.get(holderOf(data as object)) };
  if (data instanceof Table) return { ...options, totalRows: data.numRows, isInMemory: true };
  if (Array.isArray(data)) checkArrayLength(data);
  if (Array.isArray(data) && !isBatch(data[0])) return { ...options, totalRows: data.length };
  if (typeof data === 'object' && data && !ArrayBuffer.isView(data) && (Symbol.iterator in data || isAsync(data)))
    return options;
  throw new InlayError(
    'invalid-option',
    `the data must be an array of rows, an iterable or a Table, not ${show(data)}`,
  );
}

export async function writeAll(
  session: WriteSession,
  data: WriteData<unknown>,
  options: WriteOptions,
): Promise<WriteResult> {
  // A caller may empty or refill its array as soon as the call returns.
  const fed = feed(session, Array.isArray(data) ? data.slice() : data, options).catch((error) =>
    session.failOnData(error),
  );
  // A stream that has gone quiet must not hold up an abort.
  await Promise.race([fed, session.failed]);
  return session.close();
}

async function feed(session: WriteSession, data: WriteData<unknown>, { schema, types }: WriteOptions): Promise<void> {
  const { converter } = session;
  for (const given of [schema, types]) if (given !== undefined) await loadTypes(given);
  await session.send();
  if (data instanceof Table) {
    for (const _ of converter.addTable(data, false)) await session.send();
    return;
  }
  if (Array.isArray(data) && data.length > 0 && !isBatch(data[0]) && !converter.adoptType())
    converter.fixType(await inferAll(session, data, types));
  if (Array.isArray(data) && isBatch(data[0]))
    converter.units.settle(data.flatMap((item) => (item instanceof Table ? [item.type] : [])));
  if (!isAsync(data)) await feedItems(session, data);
  else {
    for await (const item of data) {
      if (isBatch(item)) await feedItems(session, [item]);
      else if (converter.addRow(item) || session.hasFailed) await pause(session);
    }
  }
}

async function pause(session: WriteSession): Promise<void> {
  await session.send();
  await yieldToEventLoop();
}

const BATCH_END = Symbol();

/**
 * Adds an array's rows in a plain loop, which is faster than one that awaits. It yields `BATCH_END` after each batch,
 * and any item that is not a row.
 */
function* addRowsOfArray(converter: InputConverter, items: unknown[]): Generator<unknown> {
  for (let at = 0; at < items.length; ) {
    const end = converter.addRows(items, at, isBatch);
    yield end > at ? BATCH_END : items[at];
    at = Math.max(end, at + 1);
  }
}

async function feedItems(session: WriteSession, items: Iterable<unknown>, depth = 0): Promise<void> {
  const { converter } = session;
  const rest = Array.isArray(items) ? addRowsOfArray(converter, items) : items;
  for (const item of rest) {
    if (item === BATCH_END) await pause(session);
    // The source may fill the same buffers again for its next Table.
    else if (item instanceof Table) for (const _ of converter.addTable(item, true)) await pause(session);
    else if (depth === 0 && Array.isArray(item)) await feedItems(session, item, 1);
    else if (converter.addRow(item)) await pause(session);
  }
}

const INFERRED_AT_ONCE = 4096;

async function inferAll(session: WriteSession, rows: unknown[], types: WriteOptions['types']) {
  const inference = new Inference({ types });
  for (let start = 0; start < rows.length; start += INFERRED_AT_ONCE) {
    const end = Math.min(rows.length, start + INFERRED_AT_ONCE);
    for (let i = start; i < end; i++) inference.add(rows[i]);
    await pause(session);
  }
  return inference.finish();
}
