// Lays the chunks of a column end to end in kernel memory. Call these inside `withScratch`.
import { bytesOf } from '../../base/bytes.js';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { addressOf, alloc, copyIn, heap, type Pointer, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import type { Type } from '../../schema/types.js';
import { spanOf } from '../../vector/flatten.js';
import { sliceVector } from '../../vector/reshape.js';
import { flagsOfBits, gather, validFlags, validityOfFlags, viewsOf } from '../../vector/scratch.js';
import { startsOf, type Vector } from '../../vector/vector.js';

/** A block stays in the processor's cache, and V8 can switch to optimised code after it. */
export const BLOCK_ROWS = 2 ** 15;

/** Calls `visit` with each block of the chunks and its first row, each in a scratch of its own, until it returns false. */
export function eachBlock(type: Type, chunks: readonly Vector[], visit: (block: Vector, row: number) => unknown): void {
  let before = 0;
  for (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += BLOCK_ROWS) {
      const block = sliceVector(type, chunk, start, Math.min(start + BLOCK_ROWS, chunk.length));
      if (withScratch(() => visit(block, before + start)) === false) return;
    }
    before += chunk.length;
  }
}

/** Joins the blocks that `blockOf` makes in kernel memory, which have `width` bytes for each slot. */
export function joinBlocks(chunks: readonly Vector[], width: number, blockOf: (chunk: Vector) => Pointer): Pointer {
  if (chunks.length === 1) return blockOf(chunks[0]);
  const joined = alloc(startsOf(chunks).at(-1)! * width);
  let at = joined;
  for (const chunk of chunks) {
    const block = blockOf(chunk);
    heap.copyWithin(at, block, block + chunk.length * width);
    at += chunk.length * width;
  }
  return joined;
}

export function joinValues(chunks: readonly Vector[], width: number): Pointer {
  const joined = alloc(startsOf(chunks).at(-1)! * width);
  let at = joined;
  for (const { values, length } of chunks) {
    heap.set(bytesOf(values).subarray(0, length * width), at);
    at += length * width;
  }
  return joined;
}

/** As `joinValues`, for a kernel that changes no value. */
export function readValues(chunks: readonly Vector[], width: number): Pointer {
  if (chunks.length !== 1) return joinValues(chunks, width);
  return addressOf(bytesOf(chunks[0].values).subarray(0, chunks[0].length * width));
}

/** A view for each slot of chunks of text or bytes. */
export function joinText(chunks: readonly Vector[]): Pointer {
  const joined = alloc(startsOf(chunks).at(-1)! * VIEW_BYTES);
  let at = joined;
  for (const chunk of chunks) {
    const { length, values, offsets, dictionary } = chunk;
    const source = dictionary ? viewsOf(dictionary) : copyIn(values.subarray(...spanOf(chunk)));
    withScratch(() => {
      if (dictionary) columnsKernel().gather(source, VIEW_BYTES, copyIn(values), length, at);
      else columnsKernel().viewsOfOffsets(source, copyIn(offsets!), length, at);
    });
    at += length * VIEW_BYTES;
  }
  return joined;
}

/** A byte of 1 or 0 for each slot. */
export function joinBools(chunks: readonly Vector[]): Pointer {
  return joinBlocks(chunks, 1, ({ values, length }) => flagsOfBits(values as Uint8Array, 0, length));
}

/** Which of the slots at `count` positions are null. */
export function nullsAt(chunks: readonly Vector[], positions: Pointer, count: number): Partial<Vector> {
  if (chunks.every(({ nullCount }) => nullCount === 0)) return {};
  return validityOfFlags(gather(joinBlocks(chunks, 1, validFlags), 1, positions, count), count);
}
