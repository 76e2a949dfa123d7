// What a tag of <compute> gives for all its lanes, in the quickest form that holds it.

import { heap } from '../../../kernel/memory.js';
import { batchFloats, batchInts } from '../cells/arena.js';
import { type Cells, type Choice, choiceOf, fixed, wordsOf } from '../cells/cells.js';
import { merge, take, takeFloats } from '../cells/combine.js';
import { asChoice, asText, stringsOf } from '../cells/convert.js';
import type { Num } from '../decimal.js';

export type Value = Num | string | readonly Value[];
/** Integers that are all exact in a double, text, or else any values. It may be shared, so it must not be changed. */
export type Column = Float64Array | Cells | readonly Value[];

export const isCells = (column: Column): column is Cells => 'kind' in column;
export const valuesOf = (column: Column): ArrayLike<Value> => (isCells(column) ? stringsOf(column) : column);

const uniformColumns = new WeakSet<Float64Array>();

/** Notes that all lanes hold the same integer, so that what follows from it need be worked out only once. */
export function uniform(integers: Float64Array): Float64Array {
  uniformColumns.add(integers);
  return integers;
}
export const isUniform = (integers: Float64Array): boolean => uniformColumns.has(integers);

/** -1 for anything but one digit. */
const digitOf = (value: Value): number =>
  typeof value === 'string' && value.length === 1 && value >= '0' && value <= '9' ? value.charCodeAt(0) - 0x30 : -1;
export const isDigit = (value: Value): boolean => digitOf(value) >= 0;

/** Undefined unless every lane holds a small integer or a single digit. */
export function integersOf(column: Column): Float64Array | undefined {
  if (column instanceof Float64Array) return column;
  const integers = batchFloats(column.length);
  if (isCells(column)) {
    const { options, indices } = asChoice(column);
    const digits = Int8Array.from(options.map(digitOf));
    for (let lane = 0; lane < integers.length; lane++)
      if ((integers[lane] = digits[indices[lane]]) < 0) return undefined;
  } else {
    for (let lane = 0; lane < integers.length; lane++) {
      const value = column[lane];
      if (typeof value === 'number') integers[lane] = value;
      else if ((integers[lane] = digitOf(value)) < 0) return undefined;
    }
  }
  return integers;
}

/** Undefined for a column that may hold a list. */
export function cellsOf(column: Column): Cells | undefined {
  return column instanceof Float64Array ? fixed(column) : isCells(column) ? column : undefined;
}

export function takeLanes(column: Column, lanes: Int32Array): Column {
  if (column instanceof Float64Array)
    return isUniform(column) ? uniform(column.subarray(0, lanes.length)) : takeFloats(column, lanes);
  if (isCells(column)) return take(column, lanes);
  const values = new Array<Value>(lanes.length);
  for (let i = 0; i < values.length; i++) values[i] = column[lanes[i]];
  return values;
}

/** Between them the parts fill all lanes. Only one that fills all by itself shares any with a later one. */
export function mergeLanes(length: number, given: { column: Column; lanes: Int32Array }[]): Column {
  const parts = given.filter(({ lanes }) => lanes.length > 0);
  if (parts.at(-1)?.lanes.length === length) return parts.at(-1)!.column;
  if (parts.every(({ column }) => column instanceof Float64Array)) {
    const integers = batchFloats(length);
    for (const { column, lanes } of parts)
      for (let i = 0; i < lanes.length; i++) integers[lanes[i]] = (column as Float64Array)[i];
    return integers;
  }
  if (parts.every(({ column }) => isCells(column))) {
    return merge(
      length,
      parts.map(({ column, lanes }) => ({ cells: column as Cells, slots: lanes })),
    );
  }
  const merged = new Array<Value>(length).fill('');
  for (const { column, lanes } of parts) {
    const values = valuesOf(column);
    for (let i = 0; i < lanes.length; i++) merged[lanes[i]] = values[i];
  }
  return merged;
}

/** The elements of each lane's list or text. */
export interface Elements {
  lengths: Int32Array;
  /** Those at one index, of lanes that are long enough. */
  at(index: number, lanes: Int32Array): Column;
}

const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));

/** Undefined unless the text is all ASCII, whose characters are its bytes. */
export function charactersOf(cells: Cells): Elements | undefined {
  const text = asText(cells);
  const [words, bytes] = [wordsOf(text), new Uint8Array(heap.buffer)];
  const lengths = batchInts(text.length);
  for (let lane = 0; lane < lengths.length; lane++) {
    const start = words[lane * 2];
    lengths[lane] = words[lane * 2 + 1];
    for (let at = start; at < start + lengths[lane]; at++) if (bytes[at] > 127) return undefined;
  }
  const at = (index: number, lanes: Int32Array): Choice => {
    const [words, bytes, indices] = [wordsOf(text), new Uint8Array(heap.buffer), batchInts(lanes.length)];
    for (let i = 0; i < lanes.length; i++) indices[i] = bytes[words[lanes[i] * 2] + index];
    return choiceOf(ASCII, indices);
  };
  return { lengths, at };
}
