// A run of one column's values, in Arrow's memory layout.
import { childTypes, isList, isStruct, type Type } from '../schema/types.js';

export type TypedArray =
  | Int8Array
  | Uint8Array
  | Int16Array
  | Uint16Array
  | Int32Array
  | Uint32Array
  | BigInt64Array
  | BigUint64Array
  | Float32Array
  | Float64Array;

/** Never changed once made. What lies in a null slot, or below one, has no meaning. */
export interface Vector {
  readonly length: number;
  readonly nullCount: number;
  /** One bit for each slot, lowest first, set where it is not null. Absent when no slot is, and for the type null. */
  readonly validity: Uint8Array | null;
  /** Values of a fixed width; bits for booleans; the bytes of all strings; or indices into `dictionary`. */
  readonly values: TypedArray;
  /** For strings and lists: slot i spans offsets[i] to offsets[i + 1] of `values` or the child. They may start above 0. */
  readonly offsets: Int32Array | null;
  /** A struct's fields, each as long as the struct; or a list's elements. */
  readonly children: readonly Vector[];
  /**
   * The values that a column of text or bytes draws from. It holds no nulls, and may hold a value twice or unused. Values
   * of a fixed width have one only on their way to a filter or an aggregate: see parquet/decode/kernel-values.ts.
   */
  readonly dictionary: Vector | null;
}

/** Offsets are 32 bits, so no vector holds more bytes of text, or more list elements, than this. */
export const MAX_OFFSET = 2 ** 31 - 1;

export const NO_BYTES = new Uint8Array(0);
const NO_CHILDREN: readonly Vector[] = [];

export function makeVector(length: number, parts: Partial<Vector> = {}): Vector {
  const nullCount = parts.nullCount ?? 0;
  return {
    length,
    nullCount,
    validity: nullCount > 0 ? (parts.validity ?? null) : null,
    values: parts.values ?? NO_BYTES,
    offsets: parts.offsets ?? null,
    children: parts.children ?? NO_CHILDREN,
    dictionary: parts.dictionary ?? null,
  };
}

export type Layout = 'null' | 'bits' | 'fixed' | 'binary' | 'list' | 'struct';

export function layoutOf(type: Type): Layout {
  if (isList(type)) return 'list';
  if (isStruct(type)) return 'struct';
  if (type.kind === 'null') return 'null';
  if (type.kind === 'bool') return 'bits';
  return widthOf(type) > 0 ? 'fixed' : 'binary';
}

/**
 * The bytes in a value of fixed width, else 0. A decimal is a little-endian integer; an int96 is the nanoseconds of
 * the day in 8 bytes, then the Julian day in 4; an interval is months, days and milliseconds in 4 bytes each.
 */
export function widthOf(type: Type): number {
  switch (type.kind) {
    case 'int':
    case 'float':
      return type.bits / 8;
    case 'decimal':
      return type.precision <= 9 ? 4 : type.precision <= 18 ? 8 : type.precision <= 38 ? 16 : 32;
    case 'date':
      return 4;
    case 'time':
      return type.unit === 'ms' ? 4 : 8;
    case 'timestamp':
      return 8;
    case 'int96':
    case 'interval':
      return 12;
    case 'uuid':
      return 16;
    case 'bytes':
      return type.size ?? 0;
    default:
      return 0;
  }
}

export interface ArrayClass {
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): TypedArray;
  readonly BYTES_PER_ELEMENT: number;
}

const SIGNED = { 1: Int8Array, 2: Int16Array, 4: Int32Array, 8: BigInt64Array } as Record<number, ArrayClass>;
const UNSIGNED = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array, 8: BigUint64Array } as Record<number, ArrayClass>;
const FLOATS = { 2: Uint16Array, 4: Float32Array, 8: Float64Array } as Record<number, ArrayClass>;

/** Views bytes, which must be aligned, as the `values` of a type. Values that no typed array holds stay bytes. */
export function valuesOf(type: Type, bytes: Uint8Array): TypedArray {
  const classes = type.kind === 'float' ? FLOATS : type.kind === 'int' && !type.signed ? UNSIGNED : SIGNED;
  const Class = type.kind === 'bytes' ? undefined : classes[widthOf(type)];
  return Class ? new Class(bytes.buffer, bytes.byteOffset, bytes.length / Class.BYTES_PER_ELEMENT) : bytes;
}

export function int32sOf(view: ArrayBufferView): Int32Array {
  return new Int32Array(view.buffer, view.byteOffset, view.byteLength / 4);
}

export function isBitSet(bits: Uint8Array, index: number): boolean {
  return (bits[index >> 3] & (1 << (index & 7))) !== 0;
}

export function isValid({ nullCount, validity }: Vector, index: number): boolean {
  return nullCount === 0 || (validity !== null && isBitSet(validity, index));
}

/** `length` nulls; for a required type, placeholders to lie below a null parent. */
export function nullVector(type: Type, length: number): Vector {
  const layout = layoutOf(type);
  const bitmapSize = Math.ceil(length / 8);
  return makeVector(length, {
    nullCount: type.nullable || layout === 'null' ? length : 0,
    validity: layout === 'null' ? null : new Uint8Array(bitmapSize),
    values: valuesOf(type, new Uint8Array(layout === 'bits' ? bitmapSize : length * widthOf(type))),
    offsets: layout === 'binary' || layout === 'list' ? new Int32Array(length + 1) : null,
    children: childTypes(type).map((child) => nullVector(child, layout === 'list' ? 0 : length)),
  });
}

/** How many of the rising `values` are at most `limit`. */
export function countUpTo<T>(values: ArrayLike<T>, limit: T): number {
  let low = 0;
  for (let high = values.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The slot that spans `position` of a list's child, or the nearest. */
export function slotAt(offsets: ArrayLike<number>, position: number): number {
  return Math.max(Math.min(countUpTo(offsets, position), offsets.length - 1) - 1, 0);
}

/** Where each vector starts when they lie end to end, then where the last one ends. */
export function startsOf(vectors: readonly Vector[]): number[] {
  const starts = [0];
  for (const { length } of vectors) starts.push(starts.at(-1)! + length);
  return starts;
}

/** The buffers under a vector, each once, for transfer to another thread. */
export function buffersOf(vector: Vector, found = new Set<ArrayBufferLike>()): Set<ArrayBufferLike> {
  for (const view of [vector.validity, vector.values, vector.offsets]) if (view?.byteLength) found.add(view.buffer);
  for (const child of vector.children) buffersOf(child, found);
  return vector.dictionary ? buffersOf(vector.dictionary, found) : found;
}
