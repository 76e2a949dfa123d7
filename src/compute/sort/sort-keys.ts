// Lays out columns as the keys of the sort kernel, and sorts rows by them.
import { sortKernel } from '../../kernel/generated/sort.js';
import { alloc, allocZeroed, copyIn, copyOut, type Pointer, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import type { StructType, Type } from '../../schema/types.js';
import { extractField } from '../../vector/fields.js';
import { validFlags, viewsOf } from '../../vector/scratch.js';
import { int32sOf, layoutOf, type Vector, widthOf } from '../../vector/vector.js';
import { Order } from '../compare/order.js';
import {
  describeKeys,
  type Key,
  type PackedKeys,
  packKeys,
  placeByCounting,
  sortByCounting,
  suitsCounting,
} from './codes.js';
import { sharedDictionary } from './dictionaries.js';
import { joinBlocks, joinBools, joinText, joinValues } from './join.js';
import type { SortField } from './order-by.js';

/** The values of one key, in chunks that lie end to end. */
export interface SortColumn {
  type: Type;
  chunks: readonly Vector[];
  descending: boolean;
  nullsFirst: boolean;
}

type Values = [order: number, width: number, values: Pointer];
/** How a column's values compare in kernel memory, and what puts its chunks, or slices of them, there. */
type Form = [order: number, width: number, join: (parts: readonly Vector[]) => Pointer];

const TABLE_BYTES = 2 ** 17;
/** Where fewer than one row in this many is wanted, the kernel drops most rows by their first key alone. */
const FEW_WANTED = 16;

export const rowsIn = (chunks: readonly Vector[]): number => chunks.reduce((total, { length }) => total + length, 0);

/** The keys of rows of `type`. */
export function sortColumnsOf(type: StructType, rows: readonly Vector[], fields: readonly SortField[]): SortColumn[] {
  return fields.map(({ path, descending, nullsFirst }) => {
    const field = extractField(type, path);
    return { type: field.type, chunks: rows.map(field.cut), descending, nullsFirst };
  });
}

function sortInKernel(keys: [Pointer, Pointer], count: number, limit: number, differs = 0): Pointer {
  const rows = alloc(count * 4);
  withScratch(() => {
    const room = [alloc(count * 8), alloc(count * 8), alloc(count * 4), alloc(TABLE_BYTES)] as const;
    sortKernel().sortRows(...keys, count, limit, rows, ...room, differs);
  });
  return rows;
}

/** For each row, the number of distinct ones that come before it in order; and their number in all. */
function rankInKernel(keys: [Pointer, Pointer], count: number, isSorted = false): { at: Pointer; size: number } {
  const at = alloc(count * 4);
  return withScratch(() => {
    const differs = allocZeroed(count);
    const rows = sortInKernel(keys, count, isSorted ? 0 : count, differs);
    return { at, size: sortKernel().rankRows(...keys, rows, count, differs, at) };
  });
}

/** As `rankInKernel`, for views of text or bytes. */
export function rankText(views: Pointer, count: number): { at: Pointer; size: number } {
  return rankInKernel(describeKeys([[Order.views, VIEW_BYTES, views, 0, 1]]), count);
}

/** Text from a dictionary sorts by the ranks of its entries, so that each entry is compared once and not once a row. */
function textForm(chunks: readonly Vector[]): Form {
  const entries = [...new Set(chunks.map(({ dictionary }) => dictionary))].filter((one) => one !== null);
  const shared = rowsIn(entries) * 2 <= rowsIn(chunks) ? sharedDictionary(chunks) : undefined;
  if (!shared) return [Order.views, VIEW_BYTES, joinText];
  const { dictionary } = shared;
  return [Order.unsigned, 4, shared.coder(rankText(viewsOf(dictionary), dictionary.length).at)];
}

function formOf(type: Type, chunks: readonly Vector[]): Form {
  if (layoutOf(type) === 'binary') return textForm(chunks);
  if (type.kind === 'bool') return [Order.unsigned, 1, joinBools];
  // An int96 has its day above its time of day, and so orders as a signed integer too.
  let order: number = type.kind === 'int' && !type.signed ? Order.unsigned : Order.signed;
  if (type.kind === 'float') order = Order.float;
  if (type.kind === 'bytes' || type.kind === 'uuid') order = Order.fixedBytes;
  return [order, widthOf(type), (parts) => joinValues(parts, widthOf(type))];
}

/** The values in kernel memory, with the order in which they compare. */
export function orderedValues(type: Type, chunks: readonly Vector[]): Values {
  const [order, width, join] = formOf(type, chunks);
  return [order, width, join(chunks)];
}

/** A column with nulls is two keys: whether a row is null, then its value. */
function keysOf({ type, chunks, descending, nullsFirst }: SortColumn): Key[] {
  if (chunks.every(({ nullCount, length }) => nullCount === length)) return [];
  const hasNulls = chunks.some(({ nullCount }) => nullCount > 0);
  const validOf = (parts: readonly Vector[]): Pointer => (hasNulls ? joinBlocks(parts, 1, validFlags) : 0);
  const [order, width, join] = formOf(type, chunks);
  const byValue: Key = {
    type,
    chunks,
    isNumber: order <= Order.float && width <= 8,
    layOut: (parts) => [order, width, join(parts), validOf(parts), descending ? -1 : 1],
  };
  if (!hasNulls) return [byValue];
  const layOut: Key['layOut'] = (parts) => [Order.unsigned, 1, validOf(parts), 0, nullsFirst ? 1 : -1];
  return [{ type, chunks, isNumber: true, layOut }, byValue];
}

/** The keys of some rows in kernel memory. */
interface LaidOut {
  keys: [start: Pointer, end: Pointer];
  count: number;
  /** Set where the keys are one code of few values. */
  counted?: PackedKeys;
}

function layOut(columns: readonly SortColumn[], limit: number): LaidOut {
  const count = rowsIn(columns[0].chunks);
  const given = columns.flatMap(keysOf);
  const packed = limit * FEW_WANTED >= count ? packKeys(given, count) : undefined;
  const rest = given.slice(packed?.keys).map((key) => key.layOut(key.chunks));
  const keys = describeKeys(packed ? [[Order.unsigned, packed.width, packed.at, 0, 1], ...rest] : rest);
  const isCounted = packed && rest.length === 0 && suitsCounting(packed.size, count);
  return { keys, count, counted: isCounted ? packed : undefined };
}

function indicesOf({ keys, count, counted }: LaidOut, limit: number): Int32Array {
  const wanted = Math.min(limit, count);
  return int32sOf(copyOut(counted ? sortByCounting(counted, count) : sortInKernel(keys, count, wanted), wanted * 4));
}

/**
 * The first `limit` rows in order, by their positions. Rows that tie keep their order, NaN is above every number,
 * -0 ties with 0, and text goes by its bytes. There must be a column.
 */
export function sortedIndices(columns: readonly SortColumn[], limit = Infinity): Int32Array {
  return withScratch(() => indicesOf(layOut(columns, limit), limit));
}

/** As `sortedIndices`, but undefined for rows that are in order already. */
export function indicesUnlessInOrder(columns: readonly SortColumn[], limit = Infinity): Int32Array | undefined {
  return withScratch(() => {
    const rows = layOut(columns, limit);
    return sortKernel().isInOrder(...rows.keys, rows.count) ? undefined : indicesOf(rows, limit);
  });
}

function invert(order: Pointer, count: number): Pointer {
  const target = alloc(count * 4);
  sortKernel().invert(order, count, target);
  return target;
}

/** The place of each row in order, or undefined for rows that are in order already. */
export function placesUnlessInOrder(columns: readonly SortColumn[]): Int32Array | undefined {
  return withScratch(() => {
    const { keys, count, counted } = layOut(columns, Infinity);
    if (sortKernel().isInOrder(...keys, count)) return undefined;
    const places = counted ? placeByCounting(counted, count) : invert(sortInKernel(keys, count, count), count);
    return int32sOf(copyOut(places, count * 4));
  });
}

/** The row at each place. */
export function indicesOfPlaces(places: Int32Array): Int32Array {
  return withScratch(() => int32sOf(copyOut(invert(copyIn(places), places.length), places.byteLength)));
}

export function isInOrder(columns: readonly SortColumn[]): boolean {
  return withScratch(() => {
    const { keys, count } = layOut(columns, 0);
    return Boolean(sortKernel().isInOrder(...keys, count));
  });
}

/** For rows that are in order: a number for each, which rises where a row does not tie with the one before. */
export function ranksOfSorted(columns: readonly SortColumn[]): Int32Array {
  return withScratch(() => {
    const { keys, count } = layOut(columns, 0);
    return int32sOf(copyOut(rankInKernel(keys, count, true).at, count * 4));
  });
}
