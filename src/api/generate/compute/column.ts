import { generateKernel } from '../../../kernel/generated/generate.js';
import { batchArray, batchFloats, filledBy, onArrays } from '../cells/arena.js';
import { type Numbers, rangeOf, spread } from '../cells/arithmetic.js';
import { type Cells, choiceOf, fixed, memoized } from '../cells/cells.js';
import { merge, take } from '../cells/combine.js';
import { asChoice, asText, stringsOf } from '../cells/convert.js';
import { placeFloats, takeFloats } from '../cells/slots.js';
import type { Num } from '../decimal.js';

export type Value = Num | string | readonly Value[];

/** The same integer in all lanes, so that what follows from it need be worked out only once. */
export class Uniform {
  constructor(
    readonly value: number,
    readonly length: number,
  ) {}
}

/** Integers that are all exact in a double, text, or else any values. It may be shared, so it must not be changed. */
export type Column = Float64Array | Uniform | Cells | readonly Value[];

export const isCells = (column: Column): column is Cells => 'kind' in column;
export const columnOf = (integers: Numbers, length: number): Column =>
  typeof integers === 'number' ? new Uniform(integers, length) : integers;

const expanded = (column: Column): Exclude<Column, Uniform> =>
  column instanceof Uniform ? spread(column.value, column.length) : column;

export function valuesOf(given: Column): ArrayLike<Value> {
  const column = expanded(given);
  return isCells(column) ? stringsOf(column) : column;
}

/** -1 for anything but one digit. */
const digitOf = (value: Value): number =>
  typeof value === 'string' && value.length === 1 && value >= '0' && value <= '9' ? value.charCodeAt(0) - 0x30 : -1;
export const isDigit = (value: Value): boolean => digitOf(value) >= 0;

/** The values of the cells that `charactersOf` found to be digits. */
const knownDigits = new WeakMap<Cells, Float64Array>();
const digitsOf = memoized((options: readonly string[]) => Float64Array.from(options, digitOf));

function asDigits(values: Float64Array): Cells {
  const cells = fixed(values);
  knownDigits.set(cells, values);
  return cells;
}

/** Undefined unless every lane holds a small integer or a single digit. */
export function integersOf(column: Column): Numbers | undefined {
  if (column instanceof Float64Array) return column;
  if (column instanceof Uniform) return column.value;
  if (isCells(column)) {
    if (knownDigits.has(column)) return knownDigits.get(column);
    const { options, indices } = asChoice(column);
    const digits = takeFloats(digitsOf(options), indices);
    return rangeOf(digits)[0] < 0 ? undefined : digits;
  }
  const integers = batchFloats(column.length);
  for (let lane = 0; lane < integers.length; lane++) {
    const value = column[lane];
    if (typeof value === 'number') integers[lane] = value;
    else if ((integers[lane] = digitOf(value)) < 0) return undefined;
  }
  return integers;
}

/** Undefined for a column that may hold a list. */
export function cellsOf(given: Column): Cells | undefined {
  const column = expanded(given);
  return column instanceof Float64Array ? fixed(column) : isCells(column) ? column : undefined;
}

export function takeLanes(column: Column, lanes: Int32Array): Column {
  if (column instanceof Uniform) return new Uniform(column.value, lanes.length);
  if (column instanceof Float64Array) return takeFloats(column, lanes);
  if (isCells(column) && knownDigits.has(column)) return asDigits(takeFloats(knownDigits.get(column)!, lanes));
  if (isCells(column)) return take(column, lanes);
  const values = new Array<Value>(lanes.length);
  for (let i = 0; i < values.length; i++) values[i] = column[lanes[i]];
  return values;
}

/** Between them the parts fill all lanes. Only one that fills all by itself shares any with a later one. */
export function mergeLanes(length: number, given: { column: Column; lanes: Int32Array }[]): Column {
  const parts = given.filter(({ lanes }) => lanes.length > 0);
  if (parts.at(-1)?.lanes.length === length) return parts.at(-1)!.column;
  if (parts.every(({ column }) => column instanceof Float64Array || column instanceof Uniform)) {
    const integers = batchArray(Float64Array, length);
    for (const { column, lanes } of parts) placeFloats(integers, lanes, expanded(column) as Float64Array);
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

/**
 * Undefined unless the text is all ASCII, whose characters are its bytes. Characters that are likely to be added up
 * come as numbers where they can, and others as picks, which are quicker to print.
 */
export function charactersOf(cells: Cells, isForSum: boolean): Elements | undefined {
  const { views, length } = asText(cells);
  const lengths = batchArray(Int32Array, length);
  if (!onArrays(generateKernel().measureCells, views, length, lengths)) return undefined;
  const at = (index: number, lanes: Int32Array): Cells => {
    const digits = isForSum && batchArray(Float64Array, lanes.length);
    if (digits && onArrays(generateKernel().takeDigits, views, index, lanes, lanes.length, digits))
      return asDigits(digits);
    return choiceOf(
      ASCII,
      filledBy(Int32Array, lanes.length, generateKernel().takeBytes, views, index, lanes, lanes.length),
    );
  };
  return { lengths, at };
}
