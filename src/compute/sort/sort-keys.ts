// Lays out columns as the keys of the sort kernel, and sorts rows by them.
import { sortKernel } from '../../kernel/generated/sort.js';
import { alloc, copyIn, copyOut, type Pointer, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import type { StructType, Type } from '../../schema/types.js';
import { extractField } from '../../vector/fields.js';
import { validFlags, viewsOf } from '../../vector/scratch.js';
import { int32sOf, layoutOf, type Vector, widthOf } from '../../vector/vector.js';
import { Order } from '../compare/order.js';
import { sharedDictionary } from './dictionaries.js';
import { joinBlocks, joinBools, joinValues } from './join.js';
import type { SortField } from './order-by.js';

/** The values of one key, in chunks that lie end to end. */
export interface SortColumn {
  type: Type;
  chunks: readonly Vector[];
  descending: boolean;
  nullsFirst: boolean;
}

/** As kernel/assembly/sort/keys.ts reads it. */
type KernelKey = [order: number, width: number, values: Pointer, valid: Pointer, direction: number];
type Values = [order: number, width: number, values: Pointer];

const TABLE_BYTES = 2 ** 17;

export const rowsIn = (chunks: readonly Vector[]): number => chunks.reduce((total, { length }) => total + length, 0);

/** The keys of rows of `type`. */
export function sortColumnsOf(type: StructType, rows: readonly Vector[], fields: readonly SortField[]): SortColumn[] {
  return fields.map(({ path, descending, nullsFirst }) => {
    const field = extractField(type, path);
    return { type: field.type, chunks: rows.map(field.cut), descending, nullsFirst };
  });
}

function describe(keys: KernelKey[]): [start: Pointer, end: Pointer] {
  const words = Int32Array.from(keys.flat());
  const start = copyIn(words);
  return [start, start + words.byteLength];
}

function sortInKernel(keys: [Pointer, Pointer], count: number, limit: number): Pointer {
  const rows = alloc(count * 4);
  withScratch(() => {
    const room = [alloc(count * 8), alloc(count * 8), alloc(count * 4), alloc(TABLE_BYTES)] as const;
    sortKernel().sortRows(...keys, count, limit, rows, ...room);
  });
  return rows;
}

/** Text from a dictionary sorts by the ranks of its entries, so that each entry is compared once and not once a row. */
function textValues(given: readonly Vector[]): Values {
  const entries = [...new Set(given.map(({ dictionary }) => dictionary))].filter((one) => one !== null);
  const shared = rowsIn(entries) * 2 <= rowsIn(given) ? sharedDictionary(given) : undefined;
  if (!shared) return [Order.views, VIEW_BYTES, joinBlocks(given, VIEW_BYTES, viewsOf)];
  const { dictionary } = shared;
  const { length } = dictionary;
  const keys = describe([[Order.views, VIEW_BYTES, viewsOf(dictionary), 0, 1]]);
  const [sorted, ranks] = [sortInKernel(keys, length, length), alloc(length * 4)];
  sortKernel().rankRows(...keys, sorted, length, ranks);
  return [Order.unsigned, 4, shared.joinCodes(ranks)];
}

/** The values in kernel memory, with the order in which they compare. */
export function orderedValues(type: Type, chunks: readonly Vector[]): Values {
  if (layoutOf(type) === 'binary') return textValues(chunks);
  if (type.kind === 'bool') return [Order.unsigned, 1, joinBools(chunks)];
  // An int96 has its day above its time of day, and so orders as a signed integer too.
  let order: number = type.kind === 'int' && !type.signed ? Order.unsigned : Order.signed;
  if (type.kind === 'float') order = Order.float;
  if (type.kind === 'bytes' || type.kind === 'uuid') order = Order.fixedBytes;
  return [order, widthOf(type), joinValues(chunks, widthOf(type))];
}

/** A column with nulls is two keys: whether a row is null, then its value. */
function kernelKeys({ type, chunks, descending, nullsFirst }: SortColumn): KernelKey[] {
  if (chunks.every(({ nullCount, length }) => nullCount === length)) return [];
  const valid = chunks.some(({ nullCount }) => nullCount > 0) ? joinBlocks(chunks, 1, validFlags) : 0;
  const byValue: KernelKey = [...orderedValues(type, chunks), valid, descending ? -1 : 1];
  return valid ? [[Order.unsigned, 1, valid, 0, nullsFirst ? 1 : -1], byValue] : [byValue];
}

/**
 * The first `limit` rows in order, by their positions. Rows that tie keep their order, NaN is above every number,
 * -0 ties with 0, and text goes by its bytes. There must be a column.
 */
export function sortedIndices(columns: readonly SortColumn[], limit = Infinity): Int32Array {
  return withScratch(() => indicesOf(describe(columns.flatMap(kernelKeys)), rowsIn(columns[0].chunks), limit));
}

function indicesOf(keys: [Pointer, Pointer], count: number, limit: number): Int32Array {
  const wanted = Math.min(limit, count);
  return int32sOf(copyOut(sortInKernel(keys, count, wanted), wanted * 4));
}

/** As `sortedIndices`, but undefined for rows that are in order already. */
export function indicesUnlessInOrder(columns: readonly SortColumn[], limit = Infinity): Int32Array | undefined {
  const count = rowsIn(columns[0].chunks);
  return withScratch(() => {
    const keys = describe(columns.flatMap(kernelKeys));
    return sortKernel().isInOrder(...keys, count) ? undefined : indicesOf(keys, count, limit);
  });
}

export function isInOrder(columns: readonly SortColumn[]): boolean {
  return withScratch(() => {
    const keys = describe(columns.flatMap(kernelKeys));
    return Boolean(sortKernel().isInOrder(...keys, rowsIn(columns[0].chunks)));
  });
}

/** For rows that are in order: a number for each, which rises where a row does not tie with the one before. */
export function ranksOfSorted(columns: readonly SortColumn[]): Int32Array {
  const count = rowsIn(columns[0].chunks);
  return withScratch(() => {
    const ranks = alloc(count * 4);
    const keys = describe(columns.flatMap(kernelKeys));
    sortKernel().rankRows(...keys, sortInKernel(keys, count, 0), count, ranks);
    return int32sOf(copyOut(ranks, count * 4));
  });
}
