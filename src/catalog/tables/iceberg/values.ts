// The single values in manifests, as keys of the table's types: bounds, which are bytes, and partition values.
import { bytesOf } from '../../../base/bytes.js';
import { fromHex } from '../../../base/hex.js';
import { bytesOfCounts, bytesOfKey, keyKindOf, keyOfBytes, unitOf } from '../../../compute/predicate/keys.js';
import type { Key } from '../../../compute/predicate/sets.js';
import type { LeafType } from '../../../schema/types.js';
import { NANOS_PER_DAY } from '../../../values/timestamp.js';
import { makeVector, type Vector, valuesOf, widthOf } from '../../../vector/vector.js';

const MOST_DECIMAL_BYTES = 32;

export const keyOfText = (text: string): string => keyOfBytes(new TextEncoder().encode(text));

/** Undefined for bytes that are no value of the type, nor of one that it was promoted from. */
export function keyOfBound(type: LeafType, bytes: unknown): Key | undefined {
  if (!(bytes instanceof Uint8Array)) return undefined;
  const { length } = bytes;
  if (type.kind === 'string' || type.kind === 'bytes' || type.kind === 'uuid') return keyOfBytes(bytes);
  if (type.kind === 'bool') return length === 1 ? BigInt(bytes[0] !== 0) : undefined;
  if (type.kind === 'decimal') {
    if (length === 0 || length > MOST_DECIMAL_BYTES) return undefined;
    const unsigned = bytes.reduce((high, byte) => (high << 8n) | BigInt(byte), 0n);
    return BigInt.asIntN(length * 8, unsigned);
  }
  if (keyKindOf(type) === 'bytes' || (length !== 4 && length !== 8)) return undefined;
  const view = new DataView(bytes.buffer, bytes.byteOffset, length);
  if (type.kind === 'float') return length === 4 ? view.getFloat32(0, true) : view.getFloat64(0, true);
  if (length === 8) return view.getBigInt64(0, true);
  const count = BigInt(view.getInt32(0, true));
  return type.kind === 'timestamp' ? (count * NANOS_PER_DAY) / unitOf(type)[0] : count;
}

/** Undefined for a value that does not suit the type. */
export function keyOfAvro(type: LeafType, value: unknown): Key | undefined {
  if (value instanceof Uint8Array) {
    const key = keyOfBound(type, value);
    return typeof key === 'string' && widthOf(type) > 0 && key.length !== widthOf(type) ? undefined : key;
  }
  if (typeof value === 'string') {
    if (type.kind === 'uuid') return keyOfAvro(type, fromHex(value.replaceAll('-', '')));
    return type.kind === 'string' ? keyOfText(value) : undefined;
  }
  if (type.kind === 'float') return typeof value === 'number' ? value : undefined;
  const isWhole = typeof value === 'bigint' || typeof value === 'boolean' || Number.isInteger(value);
  return isWhole && keyKindOf(type) === 'count' ? BigInt(value as number) : undefined;
}

export function vectorOfKey(type: LeafType, key: Key): Vector {
  const width = widthOf(type);
  if (typeof key === 'string')
    return makeVector(1, { values: bytesOfKey(key), offsets: width > 0 ? null : Int32Array.of(0, key.length) });
  const bytes =
    typeof key === 'bigint'
      ? bytesOfCounts([key], width || 1)
      : bytesOf((width === 4 ? Float32Array : Float64Array).of(key));
  return makeVector(1, { values: valuesOf(type, bytes) });
}

/** Equal only for equal keys. Null is a value. */
export function textOfKeys(keys: readonly (Key | null)[]): string {
  let text = '';
  for (const key of keys)
    text += typeof key === 'string' ? `${key.length}:${key}` : `${Object.is(key, -0) ? '-0' : key},`;
  return text;
}
