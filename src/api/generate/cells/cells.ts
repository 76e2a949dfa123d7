// The cells of one source in one batch. Each stands for text, but stays in the form that it was made in until the text
// is needed. Cells never change, and may point into kernel memory, so they last only as long as their batch.

import { generateKernel } from '../../../kernel/generated/generate.js';
import { alloc, copyIn, heap, type Pointer } from '../../../kernel/memory.js';
import type { DateFormat } from '../date-format.js';
import { type Decimal, isNone, type Num, powerOfTen, printDecimal, QUICK_UNITS, roundToUnits } from '../decimal.js';
import { batchFloats, batchInts, filledByKernel } from './arena.js';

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

let naturals = new Int32Array(0);

/** 0, 1, 2 and so on. The array is shared, so it must not be changed. */
export function counting(length: number): Int32Array {
  if (length > naturals.length) naturals = new Int32Array(length * 2).map((_, index) => index);
  return naturals.subarray(0, length);
}

/** `(first + step * row) / divisor` for each of a batch's `rows`, which count from its `start`. */
export function countedRows(rows: Int32Array, start: number, first: number, step: number, divisor = 1): Float64Array {
  return filledByKernel(batchFloats(rows.length), (target) =>
    generateKernel().countRows(copyIn(rows), rows.length, start, first, step, divisor, target),
  );
}

export function pick(options: readonly string[], indices: Int32Array): string[] {
  const strings = new Array<string>(indices.length);
  for (let i = 0; i < indices.length; i++) strings[i] = options[indices[i]];
  return strings;
}

export function choiceOf(options: readonly string[], indices: Int32Array): Choice {
  if (options.length > indices.length) return listed(pick(options, indices));
  return { kind: 'choice', length: indices.length, options, indices };
}

export const listed = (strings: readonly string[]): Choice => choiceOf(strings, counting(strings.length));
export const constant = (text: string, length: number): Choice => choiceOf([text], batchInts(length));
/** From a 0 or 1 for each cell. */
export const booleans = (flags: Int32Array): Choice => choiceOf(['false', 'true'], flags);

export function fixed(values: Float64Array, places = 0, pad = 0): Fixed {
  return { kind: 'fixed', length: values.length, values, places, pad };
}

export function real(values: Float64Array): Real | Fixed {
  for (let i = 0; i < values.length; i++) {
    if (!Number.isSafeInteger(values[i]) && !isNone(values[i])) return { kind: 'real', length: values.length, values };
  }
  return fixed(values);
}

/** Numbers from their units. Should one need a bigint, all become text. */
export function exactly(length: number, places: number, pad: number, unitsAt: (slot: number) => Num): Cells {
  const values = batchFloats(length);
  const wide = new Map<number, bigint>();
  for (let slot = 0; slot < length; slot++) {
    const units = unitsAt(slot);
    if (typeof units === 'number') values[slot] = units;
    else wide.set(slot, units);
  }
  if (wide.size === 0) return fixed(values, places, pad);
  const print = (units: Num): string => (isNone(units) ? '' : printDecimal({ units, places }, pad));
  return listed(Array.from(values, (units, slot) => print(wide.get(slot) ?? units)));
}

/** Finite numbers, or NaN, at so many places. */
export function rounded(values: Float64Array, places: number): Cells {
  const scale = powerOfTen(places);
  let isQuick = false;
  const round = (target: Pointer) =>
    (isQuick = scale > 0 && generateKernel().roundAll(target, values.length, scale, QUICK_UNITS));
  const units = filledByKernel(batchFloats(values.length), round, values);
  if (isQuick) return fixed(units, places);
  const unitsAt = (slot: number): Num => (isNone(values[slot]) ? Number.NaN : roundToUnits(values[slot], places));
  return exactly(values.length, places, 0, unitsAt);
}

/** One number on every row. */
export function figure({ units, places }: Decimal, length: number): Cells {
  if (typeof units === 'bigint') return constant(printDecimal({ units, places }), length);
  return fixed(batchFloats(length).fill(units), places);
}

/** Two words for each cell: its address and its length. Valid until the next `alloc`. */
export function wordsOf({ views, length }: Text): Uint32Array {
  return new Uint32Array(heap.buffer, views, length * 2);
}

/** With stale views, for the caller to fill. */
export function newText(length: number): Text {
  return { kind: 'text', length, views: alloc(length * 8) };
}
