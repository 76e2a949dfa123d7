// Moves every row of a column to its place in an order.

import { columnsKernel } from '../../kernel/generated/columns.js';
import { sortKernel } from '../../kernel/generated/sort.js';
import { alloc, copyIn, copyOut, type Pointer, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import { childTypes, type Type } from '../../schema/types.js';
import { sizeOfVector } from '../../vector/packed.js';
import { binaryOfViews, bitsOfFlags, validFlags, validityOfFlags } from '../../vector/scratch.js';
import { int32sOf, layoutOf, makeVector, type Vector, valuesOf, widthOf } from '../../vector/vector.js';
import { sharedDictionary } from './dictionaries.js';
import { eachBlock, joinBools, joinText, joinValues } from './join.js';
import { MOST_JOINED_BYTES } from './take.js';

/** As many as a row group of a sorted file has, so that a writer can free each vector whole. */
export const PART_ROWS = 2 ** 17;

/** Makes the values of `count` rows from `first`, out of kernel memory alone. */
type Part = (first: number, count: number) => Partial<Vector>;
/** Puts the values that `blockOf` lays out in their places. */
type Place = (width: number, blockOf: (block: Vector, row: number) => Pointer) => Pointer;

function placeValues(type: Type, chunks: readonly Vector[], length: number, place: Place): Part | undefined {
  if (type.kind === 'bool') {
    const flags = place(1, (block) => joinBools([block]));
    return (first, count) => ({ values: bitsOfFlags(flags + first, count).bits });
  }
  const width = widthOf(type);
  if (width > 0) {
    const values = place(width, (block) => joinValues([block], width));
    return (first, count) => ({ values: valuesOf(type, copyOut(values + first * width, count * width)) });
  }
  const shared = sharedDictionary(chunks);
  if (shared) {
    const { dictionary } = shared;
    const join = shared.coder();
    const codes = place(4, (block) => join([block]));
    return (first, count) => ({ values: int32sOf(copyOut(codes + first * 4, count * 4)), dictionary });
  }
  const given = joinText(chunks);
  if (columnsKernel().viewsSize(given, length) > MOST_JOINED_BYTES) return undefined;
  const views = place(VIEW_BYTES, (_, row) => given + row * VIEW_BYTES);
  return (first, count) => binaryOfViews(views + first * VIEW_BYTES, count);
}

/**
 * The rows in vectors of `PART_ROWS`, or undefined for a column that is nested or huge. `onRead` is called once the chunks
 * are no longer needed, but for `dictionary`. If it frees them, the result can take their memory.
 */
export function permuteRows(
  type: Type,
  chunks: readonly Vector[],
  places: Int32Array,
  onRead: (dictionary?: Vector | null) => void,
): Vector[] | undefined {
  const size = chunks.reduce((total, chunk) => total + sizeOfVector(chunk), 0);
  if (childTypes(type).length > 0 || layoutOf(type) === 'null' || size > MOST_JOINED_BYTES) return undefined;
  const { length } = places;
  const place: Place = (width, blockOf) => {
    const target = alloc(length * width);
    eachBlock(type, chunks, (block, row) => {
      const own = copyIn(places.subarray(row, row + block.length));
      sortKernel().scatter(blockOf(block, row), width, own, block.length, target);
    });
    return target;
  };
  return withScratch(() => {
    const partOf = placeValues(type, chunks, length, place);
    if (!partOf) return undefined;
    const valid = chunks.some(({ nullCount }) => nullCount > 0) && place(1, validFlags);
    onRead(partOf(0, 0).dictionary);
    return Array.from({ length: Math.ceil(length / PART_ROWS) }, (_, part) => {
      const first = part * PART_ROWS;
      const count = Math.min(PART_ROWS, length - first);
      return withScratch(() =>
        makeVector(count, { ...(valid && validityOfFlags(valid + first, count)), ...partOf(first, count) }),
      );
    });
  });
}
