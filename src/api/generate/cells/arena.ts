// Arrays that last for one batch. They are cut from blocks that the next batch reuses, because a buffer of its own for
// each would keep the garbage collector busy. Nothing that leaves a batch may be one of them.

import { alloc, copyIn, type Pointer, viewAt, withScratch } from '../../../kernel/memory.js';

const BLOCK_BYTES = 2 ** 20;
const KEPT_BLOCKS = 16;

const blocks: ArrayBuffer[] = [];
let block = 0;
let used = 0;

interface ArrayKind<Result> {
  new (buffer: ArrayBuffer, offset: number, length: number): Result;
  BYTES_PER_ELEMENT: number;
}

/** Filled with zeros. */
function cut<Result extends { fill(value: number): Result }>(Kind: ArrayKind<Result>, length: number): Result {
  const size = Math.ceil((length * Kind.BYTES_PER_ELEMENT) / 8) * 8;
  if (size <= BLOCK_BYTES && used + size > BLOCK_BYTES) [block, used] = [block + 1, 0];
  if (size > BLOCK_BYTES || block >= KEPT_BLOCKS) return new Kind(new ArrayBuffer(size), 0, length);
  used += size;
  return new Kind((blocks[block] ??= new ArrayBuffer(BLOCK_BYTES)), used - size, length).fill(0);
}

export const batchFloats = (length: number): Float64Array => cut<Float64Array>(Float64Array, length);
export const batchInts = (length: number): Int32Array => cut<Int32Array>(Int32Array, length);
export const batchBytes = (length: number): Uint8Array => cut<Uint8Array>(Uint8Array, length);

/** Gives `array` what a kernel writes at `target`. With `opening`, that is there already, for it to change. */
export function filledByKernel<Result extends ArrayBufferView>(
  array: Result,
  write: (target: Pointer) => unknown,
  opening?: Result,
): Result {
  withScratch(() => {
    const target = opening ? copyIn(opening) : alloc(array.byteLength);
    write(target);
    new Uint8Array(array.buffer, array.byteOffset, array.byteLength).set(viewAt(target, array.byteLength));
  });
  return array;
}

/** Ends the life of all arrays cut so far. */
export function recycleArrays(): void {
  block = used = 0;
}
