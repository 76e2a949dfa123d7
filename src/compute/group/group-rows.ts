// Finds the rows that have equal keys. Each key column becomes codes, by its dictionary, by the place of its integers
// in a small range, or else by hashing. The codes of all the columns then make one number for each row.
// Call these inside `withScratch`.

import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { encodeKernel } from '../../kernel/generated/encode.js';
import {
  addressOf,
  alloc,
  allocZeroed,
  copyIn,
  copyOut,
  heap,
  heapView,
  type Pointer,
  withScratch,
} from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import type { Type } from '../../schema/types.js';
import { usesLittleOfDictionary, withoutDictionary } from '../../vector/flatten.js';
import { takeVector } from '../../vector/reshape.js';
import { binaryOfViews, bitsOfFlags, gather } from '../../vector/scratch.js';
import { int32sOf, layoutOf, makeVector, nullVector, type Vector, valuesOf, widthOf } from '../../vector/vector.js';
import { Order } from '../compare/order.js';
import { listRowsByCode } from '../sort/codes.js';
import { joinBools, joinText, nullsAt, readValues } from '../sort/join.js';
import { rankText, rowsIn } from '../sort/sort-keys.js';

/** A 32-bit number below `size` for each row. Rows have the same code where they have the same value. */
export interface Codes {
  at: Pointer;
  size: number;
  /** Set where the codes are sure to order as the values do, with null last. */
  isOrdered?: boolean;
  /** Set where they are a vector's own indices, which must not be overwritten. */
  isShared?: boolean;
}

/** A column to group by. */
export interface KeyColumn {
  codes: Codes;
  /** The values at `count` rows, in buffers of their own. It still works once the codes are overwritten. */
  valuesAt(rows: Pointer, count: number): Vector;
}

/** Groups are numbered in the order of their codes, which for integers in a small range is that of their values. */
export interface Grouping {
  /** The group of each row, in 32 bits. */
  groups: Pointer;
  count: number;
  /** For each group: its first row in 32 bits, and its number of rows in 64. A 0 follows the last size. */
  firstRows: Pointer;
  sizes: Pointer;
  /** Set where the groups are sure to be in the order of their keys. */
  isOrdered?: boolean;
}

/** The width that stands for views of text or bytes. */
const VIEWS = 0;
/** However few the rows, this many codes may index a table. */
const SMALL_TABLE = 4096;

function distinctCodes(values: Pointer, width: number, length: number): Codes {
  const bits = 33 - Math.clz32(length + 16);
  const at = alloc(length * 4);
  return withScratch(() => {
    const [table, entries] = [alloc(4 * 2 ** bits), alloc((length + 2) * 8)];
    return { at, size: encodeKernel().findDistinct(values, width, length, table, bits, entries, length, at) };
  });
}

/** Judges by how many values of a sample are the same as another. About 128 are if each value comes twice. */
function seldomRepeats(views: Pointer, length: number): boolean {
  return withScratch(() => {
    const sampled = Math.ceil(16 * Math.sqrt(length));
    if (sampled >= length) return true;
    const positions = alloc(sampled * 4);
    encodeKernel().scatter(length, sampled, positions);
    return sampled - distinctCodes(gather(views, VIEW_BYTES, positions, sampled), VIEWS, sampled).size < 64;
  });
}

/** `isOrdered` takes the numbers as signed integers. */
function numberCodes(values: Pointer, width: number, length: number): Codes {
  const at = alloc(length * 4);
  const size = length > 0 && aggregateKernel().codesInRange(values, width, length, length + SMALL_TABLE, at);
  // Distances wrap around, so near the ends of the signed range the greatest values could pass for the least.
  const isOrdered = Math.abs(heapView.getInt32(values + width - 4, true)) < 2 ** 31 - 2 * (length + SMALL_TABLE);
  return size ? { at, size, isOrdered } : distinctCodes(values, width, length);
}

/** Where to put the codes that replace these. */
const targetFor = ({ at, isShared }: Codes, length: number): Pointer => (isShared ? alloc(length * 4) : at);

function unshared(codes: Codes, length: number): Codes {
  const at = targetFor(codes, length);
  if (codes.isShared) heap.copyWithin(at, codes.at, codes.at + length * 4);
  return { ...codes, at, isShared: false };
}

/** Gives the null rows of the chunks a code of their own. */
function withNullCode(codes: Codes, chunks: readonly Vector[]): Codes {
  if (!chunks.some(({ validity }) => validity)) return { ...codes, size: Math.max(codes.size, 1) };
  const { at, size, isOrdered } = unshared(codes, rowsIn(chunks));
  fillNullsOf(chunks, at, 4, size);
  return { at, size: size + 1, isOrdered };
}

/** For 64-bit integers that are in kernel memory already, and are null where `like` is. */
export function codesOfIntegers(values: Pointer, length: number, like?: Vector): Codes {
  return withNullCode(numberCodes(values, 8, length), like ? [like] : []);
}

/** As `fillNulls`, for chunks that lie end to end. */
function fillNullsOf(chunks: readonly Vector[], numbers: Pointer, width: number, filler = 0): void {
  for (const { validity, length } of chunks) {
    if (validity) fillNulls(numbers, width, validity, length, filler);
    numbers += length * width;
  }
}

/** Null slots get the code or group `filler`. It changes the numbers in place. */
export function fillNulls(numbers: Pointer, width: number, validity: Uint8Array, length: number, filler = 0): void {
  aggregateKernel().fillNulls(numbers, width, copyIn(validity), length, filler);
}

/** Makes the codes of a vector's rows from those that `keyOf` gives to the entries of its dictionary. */
export function throughDictionary(vector: Vector, keyOf: (entries: Vector) => KeyColumn): KeyColumn {
  const { dictionary, length, values } = vector;
  const entries = keyOf(dictionary!);
  const { groups, count: size } = groupRows([entries.codes], dictionary!.length);
  const indices = addressOf(values);
  const isShared = size === dictionary!.length;
  function take(rows: Pointer, count: number): Partial<Vector> {
    const { values, offsets } = entries.valuesAt(gather(indices, 4, rows, count), count);
    return { values, offsets };
  }
  return {
    codes: withNullCode({ at: isShared ? indices : gather(groups, 4, indices, length), size, isShared }, [vector]),
    valuesAt: (rows, count) => taken([vector], rows, count, () => take(rows, count)),
  };
}

function textColumn(chunks: readonly Vector[], length: number, wantsOrder: boolean): KeyColumn {
  const views = joinText(chunks.map((chunk) => (usesLittleOfDictionary(chunk) ? withoutDictionary(chunk) : chunk)));
  // Where hashing would leave nearly as much to sort, the sort alone finds the equal values.
  const isRanked = wantsOrder && seldomRepeats(views, length);
  return {
    codes: isRanked ? { ...rankText(views, length), isOrdered: true } : distinctCodes(views, VIEWS, length),
    valuesAt: (rows, count) =>
      taken(chunks, rows, count, () => binaryOfViews(gather(views, VIEW_BYTES, rows, count), count)),
  };
}

/** A vector of the values that `take` gives, with the nulls that the chunks have at those rows. */
export function taken(chunks: readonly Vector[], rows: Pointer, count: number, take: () => Partial<Vector>): Vector {
  return withScratch(() => makeVector(count, { ...nullsAt(chunks, rows, count), ...take() }));
}

function fixedCodes(type: Type, chunks: readonly Vector[], source: Pointer, length: number): Codes {
  const kernel = aggregateKernel();
  const width = widthOf(type);
  if (type.kind !== 'float' && (width === 4 || width === 8)) return numberCodes(source, width, length);
  const words = alloc(length * VIEW_BYTES);
  if (type.kind === 'float') kernel.numberKeys(Order.float, width, source, length, words);
  else if (width <= 2) kernel.widenIntegers(source, width || 1, type.kind === 'int' && type.signed, length, words);
  else {
    fillNullsOf(chunks, source, width);
    if (type.kind !== 'decimal' || !kernel.resize(source, width, length, words, 8)) {
      kernel.viewsOfFixed(source, width, length, words);
      return distinctCodes(words, VIEWS, length);
    }
  }
  return numberCodes(words, 8, length);
}

function fixedColumn(type: Type, chunks: readonly Vector[], length: number): KeyColumn {
  const isBool = type.kind === 'bool';
  const width = isBool ? 1 : widthOf(type);
  const source = isBool ? joinBools(chunks) : readValues(chunks, width);
  function take(rows: Pointer, count: number): Partial<Vector> {
    const at = gather(source, width, rows, count);
    return { values: isBool ? bitsOfFlags(at, count).bits : valuesOf(type, copyOut(at, count * width)) };
  }
  const { at, size, isOrdered } = fixedCodes(type, chunks, source, length);
  const isSigned = type.kind === 'int' ? type.signed : type.kind !== 'bytes';
  return {
    codes: { at, size, isOrdered: isOrdered && isSigned },
    valuesAt: (rows, count) => taken(chunks, rows, count, () => take(rows, count)),
  };
}

/**
 * For any type but a list, a map or a struct. Null is a value, all NaNs are one, and so are both zeros. `wantsOrder` says
 * that the groups will be sorted by this column, unless its codes are in order.
 */
export function keyColumn(type: Type, chunks: readonly Vector[], wantsOrder = false): KeyColumn {
  const length = rowsIn(chunks);
  if (chunks.every((chunk) => chunk.nullCount === chunk.length)) {
    const codes = { at: allocZeroed(length * 4), size: 1 };
    return { codes, valuesAt: (_, count) => nullVector({ ...type, nullable: true }, count) };
  }
  const isText = layoutOf(type) === 'binary';
  const { dictionary } = chunks[0];
  // A dictionary's entries are hashed in place of the rows, unless they are more.
  if (chunks.length === 1 && dictionary && (!isText || dictionary.length <= length + SMALL_TABLE))
    return throughDictionary(chunks[0], (entries) => keyColumn(type, [entries]));
  const column = isText ? textColumn(chunks, length, wantsOrder) : fixedColumn(type, chunks, length);
  return { ...column, codes: withNullCode(column.codes, chunks) };
}

function combined(a: Codes, b: Codes, length: number): Codes {
  if (a.size === 1 || b.size === 1) return a.size === 1 ? b : a;
  if (a.size * b.size <= 2 * length + SMALL_TABLE) {
    const at = targetFor(a, length);
    aggregateKernel().combineCodes(a.at, b.at, b.size, length, at);
    return { at, size: a.size * b.size };
  }
  const [few, many] = a.size < b.size ? [unshared(a, length), b] : [unshared(b, length), a];
  const room = [allocZeroed(few.size * 4), allocZeroed(many.size * 4), alloc(length * 8)] as const;
  return { at: few.at, size: aggregateKernel().pairCodes(few.at, few.size, many.at, length, ...room) };
}

/** It overwrites codes that are not shared. Without any, all the rows are one group, even where there are no rows. */
export function groupRows(keys: readonly Codes[], length: number): Grouping {
  if (keys.length === 0) {
    const sizes = copyIn(BigInt64Array.of(BigInt(length), 0n));
    return { groups: allocZeroed(length * 4), count: 1, firstRows: allocZeroed(4), sizes };
  }
  const codes = keys.reduce((a, b) => combined(a, b, length));
  const { at, size, isOrdered } = codes;
  const kernel = aggregateKernel();
  const [sizes, firstRows] = [allocZeroed((size + 1) * 8), alloc(size * 4)];
  kernel.tallyCodes(at, length, sizes);
  const room = targetFor(codes, length);
  return withScratch(() => {
    const numbers = alloc(size * 4);
    const count = kernel.numberGroups(sizes, size, firstRows, numbers);
    // If the first `count` codes all have rows, each code is its group's number already.
    const hasGaps = count < size && heapView.getUint32(numbers + count * 4, true) < count;
    return { groups: hasGaps ? gather(numbers, 4, at, length, room) : at, count, firstRows, sizes, isOrdered };
  });
}

/** Where each of `count` groups of these 64-bit sizes starts, and then where the last ends. */
export function startsOfGroups(sizes: Pointer, count: number): Pointer {
  const starts = alloc((count + 1) * 4);
  aggregateKernel().offsetsOfCounts(sizes, count, starts);
  return starts;
}

/** The rows of one group after another, each in their own order, and where each group ends among them. */
export function sortByGroup(
  { groups, count, sizes }: Omit<Grouping, 'firstRows'>,
  length: number,
): { order: Pointer; ends: Pointer } {
  const [order, ends] = [alloc(length * 4), startsOfGroups(sizes, count)];
  listRowsByCode(groups, length, ends, order);
  return { order, ends };
}

/** The 64-bit number of rows in each group, and a 0 after the last. */
export function sizesOfGroups(groups: Pointer, length: number, count: number): Pointer {
  const sizes = allocZeroed((count + 1) * 8);
  aggregateKernel().countRows(groups, length, sizes);
  return sizes;
}

/** The values at `count` rows, in buffers of their own. */
export function valuesAt(type: Type, vector: Vector, rows: Pointer, count: number): Vector {
  return withoutDictionary(takeVector(type, vector, int32sOf(copyOut(rows, count * 4))));
}
