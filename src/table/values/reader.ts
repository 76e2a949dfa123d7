import { oneOf } from '../../options.js';
import { isValid, type Vector } from '../vector.js';

/** Representations other than the exact defaults. */
export interface ValueOptions {
  /** As numbers, it is an error for a value to lie past 2^53. */
  int64?: 'bigint' | 'number';
  decimals?: 'string' | 'number';
  dates?: 'string' | 'Date';
  /** As bigint, in the column's unit; nanoseconds for int96. */
  timestamps?: 'Date' | 'bigint';
  json?: 'string' | 'parse';
  /** For columns of bytes that hold text. */
  binary?: 'bytes' | 'string';
}

export const VALUE_CHECKS = {
  int64: oneOf('bigint', 'number'),
  decimals: oneOf('string', 'number'),
  dates: oneOf('string', 'Date'),
  timestamps: oneOf('Date', 'bigint'),
  json: oneOf('string', 'parse'),
  binary: oneOf('bytes', 'string'),
};

/** The JavaScript values of some slots: a new array, or a view of the vector where that already holds them. */
export type ValueReader = (vector: Vector, start: number, end: number) => ArrayLike<unknown>;

/** A reader that makes each value that is not null on its own. */
export function perSlot(prepare: (vector: Vector) => (slot: number) => unknown): ValueReader {
  return (vector, start, end) => {
    const valueAt = prepare(vector);
    const values = new Array(end - start);
    for (let slot = start; slot < end; slot++) values[slot - start] = isValid(vector, slot) ? valueAt(slot) : null;
    return values;
  };
}

/** A reader that converts each value of another that is not null. */
export function mapped<T>(read: ValueReader, convert: (value: T, slot: number) => unknown): ValueReader {
  return (vector, start, end) => {
    const source = read(vector, start, end) as ArrayLike<T | null>;
    const values = new Array(end - start);
    for (let i = 0; i < values.length; i++) {
      const value = source[i];
      values[i] = value === null ? null : convert(value, start + i);
    }
    return values;
  };
}

/** Overwrites what was made for null slots. */
export function withNulls(values: unknown[], { nullCount, validity }: Vector, start: number): unknown[] {
  if (nullCount === 0) return values;
  for (let i = 0, slot = start; i < values.length; i++, slot++) {
    if ((validity![slot >> 3] & (1 << (slot & 7))) === 0) values[i] = null;
  }
  return values;
}

export function dataViewOf({ values }: Vector): DataView {
  return new DataView(values.buffer, values.byteOffset, values.byteLength);
}
