// Makes vectors from parts of other vectors.

import { concatBytes } from '../base/bytes.js';
import { addressOf, alloc, copyIn, copyOut, heap, type Pointer, withScratch } from '../kernel/memory.js';
import { VIEW_BYTES } from '../schema/columns.js';
import { childTypes, type Type } from '../schema/types.js';
import { spanOf, withoutDictionary } from './flatten.js';
import {
  binaryOfViews,
  bitsOfFlags,
  flagsOfBits,
  gather,
  VectorOverflow,
  validFlags,
  validityOfFlags,
  viewsOf,
} from './scratch.js';
import { layoutOf, MAX_OFFSET, makeVector, nullVector, type Vector, valuesOf, widthOf } from './vector.js';

const boolFlags = (vector: Vector): Pointer => flagsOfBits(vector.values as Uint8Array, 0, vector.length);

/** Shares the values and offsets; only bitmaps are copied. */
export function sliceVector(type: Type, vector: Vector, start: number, end: number): Vector {
  const length = end - start;
  if (length === vector.length) return vector;
  const layout = layoutOf(type);
  if (layout === 'null') return nullVector(type, length);
  const { validity, offsets, dictionary } = vector;
  let { values, children } = vector;
  if (layout === 'bits') {
    values = withScratch(() => bitsOfFlags(flagsOfBits(vector.values as Uint8Array, start, length), length).bits);
  } else if (layout === 'fixed' || dictionary) {
    const step = dictionary ? 1 : widthOf(type) / values.BYTES_PER_ELEMENT;
    values = values.subarray(start * step, end * step);
  } else if (layout === 'struct') {
    children = childTypes(type).map((child, i) => sliceVector(child, vector.children[i], start, end));
  }
  const nulls = validity && withScratch(() => validityOfFlags(flagsOfBits(validity, start, length), length));
  return makeVector(length, { ...nulls, values, children, dictionary, offsets: offsets?.subarray(start, end + 1) });
}

/** The slots at `indices`, in that order. They must be in range. */
export function takeVector(type: Type, vector: Vector, indices: Int32Array): Vector {
  const { length } = indices;
  const layout = layoutOf(type);
  if (layout === 'null') return nullVector(type, length);
  const own = withScratch((): Partial<Vector> => {
    const positions = copyIn(indices);
    const take = (values: Pointer, width: number): Pointer => gather(values, width, positions, length);
    const fixed = (width: number): Uint8Array => copyOut(take(addressOf(vector.values), width), length * width);
    const nulls = vector.validity && validityOfFlags(take(validFlags(vector), 1), length);
    const { dictionary } = vector;
    if (dictionary) {
      const values = new Int32Array(fixed(4).buffer);
      return layout === 'fixed'
        ? { ...takeVector(type, dictionary, values), ...nulls }
        : { ...nulls, values, dictionary };
    }
    if (layout === 'fixed') return { ...nulls, values: valuesOf(type, fixed(widthOf(type))) };
    if (layout === 'bits') return { ...nulls, values: bitsOfFlags(take(boolFlags(vector), 1), length).bits };
    return { ...nulls, ...(layout === 'binary' && binaryOfViews(take(viewsOf(vector), VIEW_BYTES), length)) };
  });
  const { offsets, elements } =
    layout === 'list' ? takeRanges(vector.offsets!, indices) : { ...own, elements: indices };
  const children = childTypes(type).map((child, i) => takeVector(child, vector.children[i], elements));
  return makeVector(length, { ...own, offsets, children });
}

function takeRanges(ranges: Int32Array, indices: Int32Array): { offsets: Int32Array; elements: Int32Array } {
  const offsets = new Int32Array(indices.length + 1);
  let total = 0;
  for (let i = 0; i < indices.length; i++) offsets[i + 1] = total += ranges[indices[i] + 1] - ranges[indices[i]];
  if (total > MAX_OFFSET) throw new VectorOverflow();
  const elements = new Int32Array(total);
  for (let i = 0; i < indices.length; i++) {
    for (let at = offsets[i], element = ranges[indices[i]]; at < offsets[i + 1]; ) elements[at++] = element++;
  }
  return { offsets, elements };
}

export function concatVectors(type: Type, vectors: readonly Vector[]): Vector {
  if (vectors.length === 1) return vectors[0];
  const length = vectors.reduce((total, vector) => total + vector.length, 0);
  const layout = layoutOf(type);
  if (length === 0 || layout === 'null') return nullVector(type, length);
  const joinFlags = (flagsOf: (vector: Vector) => Pointer): Pointer => {
    const joined = alloc(length);
    let at = joined;
    for (const vector of vectors) {
      const flags = flagsOf(vector);
      heap.copyWithin(at, flags, flags + vector.length);
      at += vector.length;
    }
    return joined;
  };
  const hasNulls = vectors.some((vector) => vector.nullCount > 0);
  const nulls = hasNulls && withScratch(() => validityOfFlags(joinFlags(validFlags), length));
  const make = (parts: Partial<Vector>): Vector => makeVector(length, { ...nulls, ...parts });
  const joinValues = (): Uint8Array => concatBytes(vectors.map((vector) => vector.values));
  const { dictionary } = vectors[0];
  if (dictionary && vectors.every((vector) => vector.dictionary === dictionary)) {
    return make({ values: new Int32Array(joinValues().buffer), dictionary });
  }
  if (layout === 'bits') return make({ values: withScratch(() => bitsOfFlags(joinFlags(boolFlags), length).bits) });
  if (layout === 'fixed') return make({ values: valuesOf(type, joinValues()) });
  const types = childTypes(type);
  if (layout === 'struct') {
    return make({
      children: types.map((child, i) =>
        concatVectors(
          child,
          vectors.map((vector) => vector.children[i]),
        ),
      ),
    });
  }
  const flat = vectors.map(withoutDictionary);
  const offsets = concatOffsets(flat, length);
  if (layout === 'binary') {
    return make({ offsets, values: concatBytes(flat.map((vector) => vector.values.subarray(...spanOf(vector)))) });
  }
  const elements = flat.map((vector) => sliceVector(types[0], vector.children[0], ...spanOf(vector)));
  return make({ offsets, children: [concatVectors(types[0], elements)] });
}

/** One vector, or several where offsets of 32 bits cannot span them all. */
export function joinVectors(type: Type, vectors: readonly Vector[]): Vector[] {
  try {
    return [concatVectors(type, vectors)];
  } catch (error) {
    if (!(error instanceof VectorOverflow)) throw error;
    const half = vectors.length >> 1;
    return [...joinVectors(type, vectors.slice(0, half)), ...joinVectors(type, vectors.slice(half))];
  }
}

function concatOffsets(vectors: readonly Vector[], length: number): Int32Array {
  const joined = new Int32Array(length + 1);
  let at = 0;
  for (const vector of vectors) {
    const offsets = vector.offsets!;
    const shift = joined[at] - offsets[0];
    if (offsets[vector.length] + shift > MAX_OFFSET) throw new VectorOverflow();
    for (let i = 1; i <= vector.length; i++) joined[++at] = offsets[i] + shift;
  }
  return joined;
}
