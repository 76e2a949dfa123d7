// Takes rows by position from chunks that lie end to end.

import { allocateUnset } from '#host/bytes';
import { bytesOf } from '../../base/bytes.js';
import { copyIn, type Pointer, viewAt, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import { childTypes, type Type } from '../../schema/types.js';
import type { Batch } from '../../vector/batch.js';
import { sizeOfVector } from '../../vector/packed.js';
import { concatVectors, sliceVector, takeVector } from '../../vector/reshape.js';
import {
  binaryOfViews,
  bitsOfFlags,
  gather,
  VectorOverflow,
  validFlags,
  validityOfFlags,
} from '../../vector/scratch.js';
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
import { joinBlocks, joinBools, joinText, joinValues } from './join.js';
import { rowsIn } from './sort-keys.js';

/** Where no more than one row in this many is taken, the chunks are not worth joining. */
const SPARSE = 8;
/** Making a slice of one row costs about as much as copying this many. */
const ROWS_PER_SLICE = 2048;
/** More bytes than this may not fit in kernel memory beside what is taken from them. */
const MOST_JOINED_BYTES = 2 ** 30;

/** Values are gathered this many at a time, so that neither they nor their positions need much kernel memory. */
const BLOCK_ROWS = 2 ** 15;

/** The rows to take for one vector, and perhaps bytes that its values may overwrite. */
interface Part {
  indices: Int32Array;
  room?: Uint8Array;
}

function gatherFrom(source: Pointer, width: number, { indices, room }: Part): Uint8Array {
  const size = indices.length * width;
  const bytes = room?.length === size ? room : allocateUnset(size);
  for (let start = 0; start < indices.length; start += BLOCK_ROWS) {
    const block = indices.subarray(start, start + BLOCK_ROWS);
    withScratch(() => {
      const at = gather(source, width, copyIn(block), block.length);
      bytes.set(viewAt(at, block.length * width), start * width);
    });
  }
  return bytes;
}

/** Values of a fixed width, codes or text go straight from their chunks into kernel memory. */
function takeValues(type: Type, chunks: readonly Vector[], parts: readonly Part[]): Partial<Vector>[] {
  if (layoutOf(type) !== 'binary') {
    const source = joinValues(chunks, widthOf(type));
    return parts.map((part) => ({ values: valuesOf(type, gatherFrom(source, widthOf(type), part)) }));
  }
  const shared = sharedDictionary(chunks);
  if (shared) {
    const codes = shared.coder()(chunks);
    return parts.map((part) => ({ values: int32sOf(gatherFrom(codes, 4, part)), dictionary: shared.dictionary }));
  }
  const views = joinText(chunks);
  return parts.map(({ indices }) =>
    withScratch(() => binaryOfViews(gather(views, VIEW_BYTES, copyIn(indices), indices.length), indices.length)),
  );
}

/** Calls `make` with a flag for each row of each part. */
function takeFlags<T>(flags: Pointer, parts: readonly Part[], make: (taken: Pointer, count: number) => T): T[] {
  return parts.map(({ indices }) =>
    withScratch(() => make(gather(flags, 1, copyIn(indices), indices.length), indices.length)),
  );
}

/** A vector for each part. It joins and takes one column at a time, so that only one is ever held twice. */
function takeJoined(type: Type, chunks: readonly Vector[], parts: readonly Part[]): Vector[] {
  const layout = layoutOf(type);
  if (layout === 'null') return parts.map(({ indices }) => nullVector(type, indices.length));
  if (layout === 'list') return [takeVector(type, concatVectors(type, chunks), parts[0].indices)];
  const children = childTypes(type).map((child, i) =>
    takeJoined(
      child,
      chunks.map((chunk) => chunk.children[i]),
      parts,
    ),
  );
  const hasNulls = chunks.some(({ nullCount }) => nullCount > 0);
  const nulls = hasNulls ? withScratch(() => takeFlags(joinBlocks(chunks, 1, validFlags), parts, validityOfFlags)) : [];
  const values = withScratch(() => {
    if (layout !== 'bits') return layout === 'struct' ? [] : takeValues(type, chunks, parts);
    return takeFlags(joinBools(chunks), parts, (flags, count) => ({ values: bitsOfFlags(flags, count).bits }));
  });
  return parts.map(({ indices }, i) =>
    makeVector(indices.length, { ...nulls[i], ...values[i], children: children.map((vectors) => vectors[i]) }),
  );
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
  return parts.length === 1 ? parts[0] : takeJoined(type, parts, [{ indices: order }])[0];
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

/** Parts as long as the chunks, each with the values of its chunk as room where those lie in a `spare` buffer. */
function partsLike(chunks: readonly Vector[], indices: Int32Array, spare: ReadonlySet<ArrayBufferLike>): Part[] {
  const starts = startsOf(chunks);
  const parts = chunks.map(({ values }, i) => ({
    indices: indices.subarray(starts[i], starts[i + 1]),
    room: spare.has(values.buffer) ? bytesOf(values) : undefined,
  }));
  return parts.filter((part) => part.indices.length > 0);
}

/**
 * The rows at `indices`, which must be in range: one vector, or several where they take gigabytes.
 *
 * Given `spare`, buffers that it may overwrite, no row may be taken twice. A column of single values then comes in vectors
 * as long as its chunks, and mostly in their buffers, since new memory costs more than the taking does.
 */
export function takeRows(
  type: Type,
  chunks: readonly Vector[],
  indices: Int32Array,
  spare?: ReadonlySet<ArrayBufferLike>,
): Vector[] {
  if (indices.length === 0) return [];
  const size = chunks.reduce((total, chunk) => total + sizeOfVector(chunk), 0);
  const isDense = indices.length * SPARSE > rowsIn(chunks) && size <= MOST_JOINED_BYTES;
  const parts = spare && childTypes(type).length === 0 ? partsLike(chunks, indices, spare) : [{ indices }];
  const joined = isDense && unlessOverflow(() => takeJoined(type, chunks, parts));
  return joined || takeInHalves(type, chunks, indices, size / rowsIn(chunks));
}

/** Says where the rows at `indices` came from, and holds on to none of the batches' values. */
export function originsOf(batches: readonly Batch[], indices: Int32Array): Omit<Batch, 'vector'> {
  const starts = startsOf(batches.map(({ vector }) => vector));
  const origins = batches.map(({ file, fileOf, rowOf }) => ({ file, fileOf, rowOf }));
  const find = (slot: number): [Omit<Batch, 'vector'>, number] => {
    const batch = slotAt(starts, indices[slot]);
    return [origins[batch], indices[slot] - starts[batch]];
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

/** As `takeRows`, for rows that know their files. */
export function takeBatches(type: Type, batches: readonly Batch[], indices: Int32Array): Batch[] {
  const chunks = batches.map(({ vector }) => vector);
  let start = 0;
  return takeRows(type, chunks, indices).map((vector) => ({
    ...originsOf(batches, indices.subarray(start, (start += vector.length))),
    vector,
  }));
}
