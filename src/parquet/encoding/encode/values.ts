// The encodings of a page's values, from their dense physical form in kernel memory.

import { columnsKernel } from '../../../kernel/generated/columns.js';
import { encodeKernel } from '../../../kernel/generated/encode.js';
import { alloc, heap, heapView, type Pointer } from '../../../kernel/memory.js';
import { Encoding, Physical } from '../../../metadata/constants.js';
import { VIEW_BYTES } from '../../../schema/columns.js';
import { bitWidth } from '../bit-width.js';
import type { DenseValues, EncodeValues } from './dense.js';

export const encodedBound = (plainSize: number, count: number): number => plainSize + 6 * count + 4096;

export function sliceDense({ physical, width, values }: DenseValues, start: number, count: number): DenseValues {
  return { physical, width, values: values + start * width, count };
}

export function plainSize({ physical, width, values, count }: DenseValues): number {
  if (physical === Physical.bytes) return columnsKernel().viewsSize(values, count) + 4 * count;
  return physical === Physical.bool ? Math.ceil(count / 8) : count * width;
}

/** A view of each value's bytes. */
export function denseViews({ physical, width, values, count }: DenseValues): Pointer {
  if (physical === Physical.bytes) return values;
  const views = alloc(count * VIEW_BYTES);
  encodeKernel().viewsOfFixed(values, width, count, views);
  return views;
}

/** Puts the size of what `put` writes before it, in four bytes. */
export function afterItsSize(target: Pointer, put: (target: Pointer) => number): number {
  const size = put(target + 4);
  heapView.setUint32(target, size, true);
  return size + 4;
}

const plain: EncodeValues = (dense, target) => {
  const { physical, width, values, count } = dense;
  if (physical === Physical.bytes) return encodeKernel().plainOfViews(values, count, target);
  if (physical === Physical.bool) columnsKernel().packFlags(values, count, 1, 0, target);
  else heap.copyWithin(target, values, values + count * width);
  return plainSize(dense);
};

/** Its values are a dictionary's indices. Some readers fail on a width of 0. */
const indices: EncodeValues = ({ values, count }, target) => {
  const width = bitWidth(columnsKernel().largestIndex(values, count)) || 1;
  heap[target] = width;
  return 1 + encodeKernel().hybridOfIndices(values, count, width, target + 1);
};

function lengthsThenBytes(views: Pointer, count: number, target: Pointer): number {
  const size = encodeKernel().deltaPack(views + 4, 4, VIEW_BYTES, count, target);
  columnsKernel().joinViews(views, count, target + size, alloc(count * 4), 0);
  return size + columnsKernel().viewsSize(views, count);
}

const deltaBytes: EncodeValues = (dense, target) => {
  const { count } = dense;
  const prefixes = alloc(count * 4);
  const suffixes = alloc(count * VIEW_BYTES);
  encodeKernel().splitPrefixes(denseViews(dense), count, prefixes, suffixes);
  const size = encodeKernel().deltaPack(prefixes, 4, 4, count, target);
  return size + lengthsThenBytes(suffixes, count, target + size);
};

const byteStreamSplit: EncodeValues = ({ values, width, count }, target) => {
  encodeKernel().splitStreams(values, width, count, target);
  return width * count;
};

export const ENCODERS: Record<number, EncodeValues> = {
  [Encoding.plain]: plain,
  [Encoding.dictionary]: indices,
  [Encoding.rle]: ({ values, count }, target) =>
    afterItsSize(target, (at) => encodeKernel().hybridOfBytes(values, count, 1, at)),
  [Encoding.delta]: ({ values, width, count }, target) => encodeKernel().deltaPack(values, width, width, count, target),
  [Encoding.deltaLength]: ({ values, count }, target) => lengthsThenBytes(values, count, target),
  [Encoding.deltaBytes]: deltaBytes,
  [Encoding.byteStreamSplit]: byteStreamSplit,
};

/** Adds an encoder that few files need. */
export async function loadEncoder(encoding: number): Promise<void> {
  if (encoding === Encoding.alp) ENCODERS[encoding] ??= (await import('./alp.js')).encodeAlp;
}
