// The cells of one source in one batch. Each stands for text, but stays in the form that it was made in until the text
// is needed. Cells never change, and may point into kernel memory, so they last only as long as their batch.

import { generateKernel } from '../../../kernel/generated/generate.js';
import { alloc, heap, type Pointer } from '../../../kernel/memory.js';
import type { DateFormat } from '../date-format.js';
import { type Decimal, isNone, type Num, powerOfTen, printDecimal, QUICK_UNITS, roundToUnits } from '../decimal.js';
import { batchArray, batchFloats, batchInts, filledBy, onArrays } from './arena.js';
import { areIntegers, spread } from './arithmetic.js';

/** Numbers as `printDecimal` prints them. In every array of numbers here, NaN is an empty cell. */
export interface Fixed {
  kind: 'fixed';
  length: number;
  /** Units of 10^-places. */
  values: Float64Array;
  places: number;
  pad: number;
}

/** Numbers as `printNumber` prints them. */
export interface Real {
  kind: 'real';
  length: number;
  values: Float64Array;
}

export interface Dates {
  kind: 'dates';
  length: number;
  /** Milliseconds since 1970. */
  values: Float64Array;
  format: DateFormat;
}

/** There are never more options than cells, so work done once for each option is never wasted. */
export interface Choice {
  kind: 'choice';
  length: number;
  options: readonly string[];
  indices: Int32Array;
}

export interface Uuids {
  kind: 'uuids';
  length: number;
  bytes: Uint8Array;
}

export interface Text {
  kind: 'text';
  length: number;
  views: Pointer;
  /** What it was merged from, if dates were among that. Their text may not show all of their value. */
  datedParts?: Part[];
}

/** Each cell joins the next `lengths[i]` elements. */
export interface Lists {
  kind: 'lists';
  length: number;
  lengths: Int32Array;
  elements: Cells;
  separator: string;
}

export type Cells = Lists | Fixed | Real | Dates | Choice | Uuids | Text;

/** Cells, and the slot that each goes to. */
export interface Part {
  cells: Cells;
  slots: Int32Array;
}

/** 0, 1, 2 and so on. */
export const ascending = (length: number): Int32Array => filledBy(Int32Array, length, generateKernel().countUp, length);

/** `(first + step * row) / divisor` for each of a batch's `rows`, which count from its `start`. */
export function countedRows(rows: Int32Array, start: number, first: number, step: number, divisor = 1): Float64Array {
  return filledBy(
    Float64Array,
    rows.length,
    generateKernel().countRows,
    rows,
    rows.length,
    start,
    first,
    step,
    divisor,
  );
}

export function pick(options: readonly string[], indices: Int32Array): string[] {
  const strings = new Array<string>(indices.length);
  for (let i = 0; i < indices.length; i++) strings[i] = options[indices[i]];
  return strings;
}

export function choiceOf(options: readonly string[], indices: Int32Array): Choice {
  if (options.length > indices.length) return fromStrings(pick(options, indices));
  return { kind: 'choice', length: indices.length, options, indices };
}

export const fromStrings = (strings: readonly string[]): Choice => choiceOf(strings, ascending(strings.length));
export const constant = (text: string, length: number): Choice => choiceOf([text], batchInts(length));
/** From a 0 or 1 for each cell. */
export const booleans = (flags: Int32Array): Choice => choiceOf(['false', 'true'], flags);

export function fixed(values: Float64Array, places = 0, pad = 0): Fixed {
  return { kind: 'fixed', length: values.length, values, places, pad };
}

export function real(values: Float64Array): Real | Fixed {
  return areIntegers(values) ? fixed(values) : { kind: 'real', length: values.length, values };
}

/** Numbers from their units. Should one need a bigint, all become text. */
export function fromUnits(length: number, places: number, pad: number, unitsAt: (slot: number) => Num): Cells {
  const values = batchFloats(length);
  const wide = new Map<number, bigint>();
  for (let slot = 0; slot < length; slot++) {
    const units = unitsAt(slot);
    if (typeof units === 'number') values[slot] = units;
    else wide.set(slot, units);
  }
  if (wide.size === 0) return fixed(values, places, pad);
  const print = (units: Num): string => (isNone(units) ? '' : printDecimal({ units, places }, pad));
  return fromStrings(Array.from(values, (units, slot) => print(wide.get(slot) ?? units)));
}

/** Finite numbers, or NaN, at so many places. */
export function rounded(values: Float64Array, places: number): Cells {
  const scale = powerOfTen(places);
  const units = batchArray(Float64Array, values.length);
  if (scale > 0 && onArrays(generateKernel().roundAll, values, values.length, scale, QUICK_UNITS, units))
    return fixed(units, places);
  const unitsAt = (slot: number): Num => (isNone(values[slot]) ? Number.NaN : roundToUnits(values[slot], places));
  return fromUnits(values.length, places, 0, unitsAt);
}

/** One number on every row. */
export function constantNumber({ units, places }: Decimal, length: number): Cells {
  if (typeof units === 'bigint') return constant(printDecimal({ units, places }), length);
  return fixed(spread(units, length), places);
}

/** Two words for each cell: its address and its length. Valid until the next `alloc`. */
export function viewWords({ views, length }: Text): Uint32Array {
  return new Uint32Array(heap.buffer, views, length * 2);
}

/** With stale views, for the caller to fill. */
export function newText(length: number): Text {
  return { kind: 'text', length, views: alloc(length * 8) };
}

/** Remembers what it makes of each object, which must not change. */
export function memoized<Key extends object, Result>(make: (key: Key) => Result): (key: Key) => Result {
  const known = new WeakMap<Key, Result>();
  return (key) => known.get(key) ?? known.set(key, make(key)).get(key)!;
}

export function listsOf(lengths: Int32Array, elements: Cells, separator: string): Lists {
  return { kind: 'lists', length: lengths.length, lengths, elements, separator };
}
