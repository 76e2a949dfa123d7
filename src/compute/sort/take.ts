// Takes rows by position from chunks that lie end to end.

import { allocateUnset } from '#host/bytes';
import { copyIn, type Pointer, viewAt, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import { childTypes, type Type } from '../../schema/types.js';
import type { Batch } from '../../vector/batch.js';
import { sizeOfVector } from '../../vector/packed.js';
import { concatVectors, sliceVector, takeVector } from '../../vector/reshape.js';
import { binaryOfViews, bitsOfFlags, gather, VectorOverflow } from '../../vector/scratch.js';
import {
  int32sOf,
  layoutOf,
  makeVector,
  nullVector,
  slotAt,
  startsOf,
  type Vector,
  valuesOf,
  widthOf,
} from '../../vector/vector.js';
import { sharedDictionary } from './dictionaries.js';
import { BLOCK_ROWS, joinBools, joinText, joinValues, nullsAt } from './join.js';
import { rowsIn } from './sort-keys.js';

/** Where no more than one row in this many is taken, the chunks are not worth joining. */
const SPARSE = 8;
/** Making a slice of one row costs about as much as copying this many. */
const ROWS_PER_SLICE = 2048;
/** More bytes than this may not fit in kernel memory beside what is taken from them. */
export const MOST_JOINED_BYTES = 2 ** 30;

/** Values are gathered a block at a time, so that neither they nor their positions need much kernel memory. */
function gatherFrom(source: Pointer, width: number, indices: Int32Array): Uint8Array {
  const bytes = allocateUnset(indices.length * width);
  for (let start = 0; start < indices.length; start += BLOCK_ROWS) {
    const block = indices.subarray(start, start + BLOCK_ROWS);
    withScratch(() => {
      const at = gather(source, width, copyIn(block), block.length);
      bytes.set(viewAt(at, block.length * width), start * width);
    });
  }
  return bytes;
}

/** Values go straight from their chunks into kernel memory. */
function takeValues(type: Type, chunks: readonly Vector[], indices: Int32Array): Partial<Vector> {
  const { length } = indices;
  if (type.kind === 'bool')
    return { values: bitsOfFlags(gather(joinBools(chunks), 1, copyIn(indices), length), length).bits };
  if (layoutOf(type) === 'fixed')
    return { values: valuesOf(type, gatherFrom(joinValues(chunks, widthOf(type)), widthOf(type), indices)) };
  const shared = sharedDictionary(chunks);
  if (shared)
    return { values: int32sOf(gatherFrom(shared.coder()(chunks), 4, indices)), dictionary: shared.dictionary };
  return binaryOfViews(gather(joinText(chunks), VIEW_BYTES, copyIn(indices), length), length);
}

/** It joins and takes one column at a time, so that only one is ever held twice. */
function takeJoined(type: Type, chunks: readonly Vector[], indices: Int32Array): Vector {
  const layout = layoutOf(type);
  const { length } = indices;
  if (layout === 'null') return nullVector(type, length);
  if (layout === 'list') return takeVector(type, concatVectors(type, chunks), indices);
  const children = childTypes(type).map((child, i) =>
    takeJoined(
      child,
      chunks.map((chunk) => chunk.children[i]),
      indices,
    ),
  );
  const hasNulls = chunks.some(({ nullCount }) => nullCount > 0);
  const nulls = hasNulls && withScratch(() => nullsAt(chunks, copyIn(indices), length));
  const values = layout !== 'struct' && withScratch(() => takeValues(type, chunks, indices));
  return makeVector(length, { ...nulls, ...values, children });
}

/** A kernel needs all of a vector in its memory, so this gives it no more than it must. */
function takeSlots(type: Type, vector: Vector, slots: Int32Array): Vector {
  const first = slots.reduce((least, slot) => Math.min(least, slot));
  const end = slots.reduce((most, slot) => Math.max(most, slot)) + 1;
  if (end - first < slots.length * ROWS_PER_SLICE)
    return takeVector(
      type,
      sliceVector(type, vector, first, end),
      slots.map((slot) => slot - first),
    );
  return concatVectors(
    type,
    Array.from(slots, (slot) => sliceVector(type, vector, slot, slot + 1)),
  );
}

/** Takes from each chunk the rows that it has, and then puts those in order. */
function takeByChunk(type: Type, chunks: readonly Vector[], indices: Int32Array): Vector {
  const starts = startsOf(chunks);
  const placesByChunk = new Map<number, number[]>();
  for (let place = 0; place < indices.length; place++) {
    const chunk = slotAt(starts, indices[place]);
    if (!placesByChunk.get(chunk)?.push(place)) placesByChunk.set(chunk, [place]);
  }
  const order = new Int32Array(indices.length);
  let taken = 0;
  const parts = [...placesByChunk.keys()]
    .sort((a, b) => a - b)
    .map((chunk) => {
      const places = placesByChunk.get(chunk)!;
      for (const place of places) order[place] = taken++;
      const slots = Int32Array.from(places, (place) => indices[place] - starts[chunk]);
      return takeSlots(type, chunks[chunk], slots);
    });
  return parts.length === 1 ? parts[0] : takeJoined(type, parts, order);
}

function unlessOverflow<T>(take: () => T): T | undefined {
  try {
    return take();
  } catch (error) {
    if (error instanceof VectorOverflow) return undefined;
    throw error;
  }
}

function takeInHalves(type: Type, chunks: readonly Vector[], indices: Int32Array, rowBytes: number): Vector[] {
  const isSmall = indices.length === 1 || indices.length * rowBytes <= MOST_JOINED_BYTES / 2;
  const whole = isSmall && unlessOverflow(() => takeByChunk(type, chunks, indices));
  if (whole) return [whole];
  const half = indices.length >> 1;
  return [indices.subarray(0, half), indices.subarray(half)].flatMap((part) =>
    takeInHalves(type, chunks, part, rowBytes),
  );
}

/** The rows at `indices`, which must be in range: one vector, or several where they take gigabytes. */
export function takeRows(type: Type, chunks: readonly Vector[], indices: Int32Array): Vector[] {
  if (indices.length === 0) return [];
  const size = chunks.reduce((total, chunk) => total + sizeOfVector(chunk), 0);
  const isDense = indices.length * SPARSE > rowsIn(chunks) && size <= MOST_JOINED_BYTES;
  const joined = isDense && unlessOverflow(() => takeJoined(type, chunks, indices));
  return joined ? [joined] : takeInHalves(type, chunks, indices, size / rowsIn(chunks));
}

/** Says where taken rows came from, and holds on to none of the batches' values. `indexOf` gives the index of a slot. */
export function originsOf(batches: readonly Batch[], indexOf: (slot: number) => number): Omit<Batch, 'vector'> {
  const starts = startsOf(batches.map(({ vector }) => vector));
  const origins = batches.map(({ file, fileOf, rowOf }) => ({ file, fileOf, rowOf }));
  const find = (slot: number): [Omit<Batch, 'vector'>, number] => {
    const batch = slotAt(starts, indexOf(slot));
    return [origins[batch], indexOf(slot) - starts[batch]];
  };
  const fileOf = (slot: number): string => {
    const [origin, own] = find(slot);
    return origin.fileOf?.(own) ?? origin.file!;
  };
  const rowOf = (slot: number): number => {
    const [origin, own] = find(slot);
    return origin.rowOf?.(own) ?? slot;
  };
  const isSecret = batches.some((batch) => batch.isSecret);
  return origins.some((origin) => origin.rowOf) ? { fileOf, rowOf, isSecret } : { isSecret };
}

/** A function of its own, since a closure made in `takeBatches` would hold on to the batches. */
const indexer = (indices: Int32Array) => (slot: number) => indices[slot];

/** As `takeRows`, for rows that know their files. */
export function takeBatches(type: Type, batches: readonly Batch[], indices: Int32Array): Batch[] {
  const chunks = batches.map(({ vector }) => vector);
  let start = 0;
  return takeRows(type, chunks, indices).map((vector) => ({
    ...originsOf(batches, indexer(indices.subarray(start, (start += vector.length)))),
    vector,
  }));
}
