// Every value has a key that orders as the format orders its type: a number for a float; a string of one character
// for each byte for text and bytes; and for the rest a bigint, which counts the type's unit.

import { bytesOf } from '../../base/bytes.js';
import { type LeafType, UNIT_PLACES } from '../../schema/types.js';
import { floorDivide, JULIAN_EPOCH, NANOS_PER_DAY } from '../../values/timestamp.js';
import { fromFloat16 } from '../../vector/float16.js';
import { isBitSet, type Vector, widthOf } from '../../vector/vector.js';
import type { Key } from './sets.js';

const COUNTED = ['bool', 'int', 'decimal', 'date', 'time', 'timestamp', 'int96'];

export function keyKindOf({ kind }: LeafType): 'count' | 'float' | 'bytes' {
  return kind === 'float' ? kind : COUNTED.includes(kind) ? 'count' : 'bytes';
}

/** An exact number. Times are in nanoseconds. */
export type Ratio = readonly [numerator: bigint, denominator: bigint];

/** The value that a key of 1 stands for, such as 0.01 for a decimal of scale 2. */
export function unitOf(type: LeafType): Ratio {
  if (type.kind === 'decimal') return [1n, 10n ** BigInt(type.scale)];
  if ('unit' in type) return [10n ** BigInt(9 - UNIT_PLACES[type.unit]), 1n];
  return [type.kind === 'date' ? NANOS_PER_DAY : 1n, 1n];
}

/** Past every count that a type can hold. */
export const HUGE = 10n ** 200n;

/** A number that is not NaN. */
export function ratioOfNumber(value: number): Ratio {
  if (!Number.isFinite(value)) return [value < 0 ? -HUGE : HUGE, 1n];
  let places = 0n;
  for (; !Number.isInteger(value); places++) value *= 2;
  return [BigInt(value), 1n << places];
}

/** The first key that is not below a number, and the first that is above it. */
export function countsAround([numerator, denominator]: Ratio, unit: Ratio): [bigint, bigint] {
  const [dividend, divisor] = [numerator * unit[1], denominator * unit[0]];
  const floor = floorDivide(dividend, divisor);
  return [floor * divisor === dividend ? floor : floor + 1n, floor + 1n];
}

/** The least and the greatest key that a vector of the type can hold. */
export function keyRangeOf(type: LeafType): [Key, Key | undefined] {
  const kind = keyKindOf(type);
  if (kind !== 'count') return kind === 'float' ? [-Infinity, Infinity] : ['', undefined];
  if (type.kind === 'bool') return [0n, 1n];
  if (type.kind === 'int96') {
    return [(-(2n ** 31n) - JULIAN_EPOCH) * NANOS_PER_DAY, (2n ** 31n - JULIAN_EPOCH) * NANOS_PER_DAY - 1n];
  }
  const size = 1n << BigInt(widthOf(type) * 8);
  return type.kind === 'int' && !type.signed ? [0n, size - 1n] : [-size / 2n, size / 2n - 1n];
}

/** The key that follows, if any does. */
export function successor(key: Key): Key | undefined {
  if (typeof key !== 'number') return typeof key === 'string' ? `${key}\0` : key + 1n;
  if (key === Infinity) return undefined;
  const float = Float64Array.of(key + 0);
  new BigInt64Array(float.buffer)[0] += key < 0 ? -1n : 1n;
  return float[0];
}

/** The first key past all that start with `prefix`, if there is one. */
export function pastPrefix(prefix: string): string | undefined {
  let last = prefix.length - 1;
  while (last >= 0 && prefix[last] === '\xff') last--;
  return last < 0 ? undefined : prefix.slice(0, last) + String.fromCharCode(prefix.charCodeAt(last) + 1);
}

export function keyOfBytes(bytes: Uint8Array): string {
  let key = '';
  for (let at = 0; at < bytes.length; at += 4096) {
    key += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, at + 4096));
  }
  return key;
}

export function bytesOfKey(key: string): Uint8Array {
  const bytes = new Uint8Array(key.length);
  for (let i = 0; i < key.length; i++) bytes[i] = key.charCodeAt(i);
  return bytes;
}

/** Little-endian, in two's complement. */
export function bytesOfCounts(counts: readonly bigint[], width: number): Uint8Array {
  const words = Math.ceil(width / 8);
  const all = new BigInt64Array(counts.length * words);
  for (let i = 0; i < all.length; i++) all[i] = counts[Math.floor(i / words)] >> BigInt((i % words) * 64);
  const bytes = bytesOf(all);
  return width % 8 === 0 ? bytes : bytes.filter((_, at) => at % (words * 8) < width);
}

/** The 96 bits that store a key. */
export function asInt96(nanos: bigint): bigint {
  const days = floorDivide(nanos, NANOS_PER_DAY);
  return ((days + JULIAN_EPOCH) << 64n) + nanos - days * NANOS_PER_DAY;
}

/** The key of a slot that is not null. */
export function keyAt(type: LeafType, vector: Vector, slot: number): Key {
  const { values, offsets, dictionary } = vector;
  if (dictionary) return keyAt(type, dictionary, values[slot] as number);
  if (type.kind === 'bool') return isBitSet(values as Uint8Array, slot) ? 1n : 0n;
  if (type.kind === 'float') return type.bits === 16 ? fromFloat16(values[slot] as number) : values[slot];
  const width = widthOf(type);
  const isCount = keyKindOf(type) === 'count';
  if (isCount && width <= 8) return BigInt(values[slot]);
  const [start, end] = offsets ? [offsets[slot], offsets[slot + 1]] : [slot * width, (slot + 1) * width];
  const bytes = bytesOf(values).subarray(start, end);
  if (!isCount) return keyOfBytes(bytes);
  const count = BigInt.asIntN(
    width * 8,
    bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n),
  );
  return type.kind === 'int96' ? ((count >> 64n) - JULIAN_EPOCH) * NANOS_PER_DAY + BigInt.asIntN(64, count) : count;
}
