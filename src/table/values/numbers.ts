// Booleans and numbers as JavaScript values.
import { InlayError } from '../../errors.js';
import { fromFloat16 } from '../float16.js';
import { mapped, type ValueReader, validSlots, withNulls } from './reader.js';

export const readBooleans: ValueReader = (vector, start, end) => {
  const bits = vector.values as Uint8Array;
  const values = new Array(end - start);
  for (let slot = start; slot < end; slot++) values[slot - start] = (bits[slot >> 3] & (1 << (slot & 7))) !== 0;
  return withNulls(values, vector, start);
};

/** For any type whose typed array holds its values. */
export const readNumbers: ValueReader = (vector, start, end) => {
  const { values } = vector;
  if (vector.validity === null) return values.subarray(start, end);
  const numbers = new Array(end - start).fill(null);
  const slots = validSlots(vector, start, end);
  // The common kinds get a loop of their own, so that no loop sees too many kinds of array to stay fast.
  if (values instanceof Float64Array || values instanceof BigInt64Array || values instanceof Int32Array) {
    for (let i = 0; i < slots.length; i++) numbers[slots[i] - start] = values[slots[i]];
  } else for (let i = 0; i < slots.length; i++) numbers[slots[i] - start] = values[slots[i]];
  return numbers;
};

const SMALL_FROM = -2048;
const SMALL_COUNT = 2 ** 14;
let smallBigints: (bigint | undefined)[] | undefined;

/** For int64 values that are kept: rows that share a small value share its bigint, which spares the collector. */
export const readKeptInt64s: ValueReader = (vector, start, end) => {
  const values = vector.values as BigInt64Array;
  const halves = new Int32Array(values.buffer, values.byteOffset, values.length * 2);
  const isSmall = (slot: number): boolean =>
    halves[2 * slot + 1] === halves[2 * slot] >> 31 && (halves[2 * slot] - SMALL_FROM) >>> 0 < SMALL_COUNT;
  if (vector.nullCount > 0 || vector.length < 4096 || !isSmall(start) || !isSmall(end - 1)) {
    return readNumbers(vector, start, end);
  }
  const shared = (smallBigints ??= new Array(SMALL_COUNT).fill(undefined));
  const bigints = new Array(end - start);
  for (let slot = start; slot < end; slot++) {
    bigints[slot - start] = isSmall(slot) ? (shared[halves[2 * slot] - SMALL_FROM] ??= values[slot]) : values[slot];
  }
  return bigints;
};

export const readFloat16s: ValueReader = /* @__PURE__ */ mapped(readNumbers, fromFloat16);

export function safeInteger(value: bigint, slot?: number): number {
  const number = Number(value);
  if (Number.isSafeInteger(number)) return number;
  throw new InlayError('invalid-value', `${value} is too large to be exact as a number; read it as a bigint`, {
    row: slot === undefined ? slot : slot + 1,
  });
}

export const readSafeIntegers: ValueReader = /* @__PURE__ */ mapped(readNumbers, safeInteger);
