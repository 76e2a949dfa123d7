// Packs sort keys of a small range into one code for each row, and sorts rows that have few codes by counting them.
// Call these inside `withScratch`.
import { sortKernel } from '../../kernel/generated/sort.js';
import { alloc, allocZeroed, copyIn, type Pointer, withScratch } from '../../kernel/memory.js';
import type { Type } from '../../schema/types.js';
import { sliceVector } from '../../vector/reshape.js';
import type { Vector } from '../../vector/vector.js';

/** As kernel/assembly/sort/keys.ts reads it. */
export type KernelKey = [order: number, width: number, values: Pointer, valid: Pointer, direction: number];

/** A key whose values are still in their vectors. */
export interface Key {
  type: Type;
  chunks: readonly Vector[];
  /** Whether it is laid out as numbers of up to 8 bytes. */
  isNumber: boolean;
  /** Lays out its chunks, or slices of them, end to end. */
  layOut(parts: readonly Vector[]): KernelKey;
}

/** A number below `size` for each row, which orders the rows as the first `keys` keys do. */
export interface PackedKeys {
  at: Pointer;
  width: 4 | 8;
  size: number;
  keys: number;
}

/** A block stays in the processor's cache, and V8 can switch to optimised code after it. */
const BLOCK_ROWS = 2 ** 15;

export function describeKeys(keys: KernelKey[]): [start: Pointer, end: Pointer] {
  const words = Int32Array.from(keys.flat());
  const start = copyIn(words);
  return [start, start + words.byteLength];
}

/** Lays out one block of a key at a time, until `visit` returns false. */
function eachBlock({ type, chunks, layOut }: Key, visit: (key: Pointer, count: number) => unknown): void {
  for (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += BLOCK_ROWS) {
      const block = sliceVector(type, chunk, start, Math.min(start + BLOCK_ROWS, chunk.length));
      if (withScratch(() => visit(describeKeys([layOut([block])])[0], block.length)) === false) return;
    }
  }
}

/** Whether a table with a count for each code is small beside the rows. */
export const suitsCounting = (size: number, count: number): boolean => size <= count;

/**
 * Packs as many of the first keys as fit in a word of the sort kernel. Ties then need no second sort, which would fetch
 * its words from all over memory. Undefined where that gains nothing.
 */
export function packKeys(keys: readonly Key[], count: number): PackedKeys | undefined {
  if (!keys.slice(0, 2).every((key) => key.isNumber)) return undefined;
  const room = keys.length > 1 ? 2 ** Math.min(52, 32 + Math.clz32(count)) : count;
  const bounds: Pointer[] = [];
  let size = 1;
  for (const key of keys) {
    if (!key.isNumber) break;
    const own = copyIn(BigInt64Array.of(-1n, 0n));
    let span = 1;
    eachBlock(key, (block, rows) => size * (span = sortKernel().widenBounds(block, rows, own)) <= room);
    if (size * span > room) break;
    size *= span;
    bounds.push(own);
  }
  if (bounds.length < Math.min(2, keys.length)) return undefined;
  const width = size < 2 ** 32 ? 4 : 8;
  const at = allocZeroed(count * width);
  for (const [i, own] of bounds.entries()) {
    let codes = at;
    eachBlock(keys[i], (block, rows) => {
      sortKernel().appendDigits(block, rows, own, codes, width);
      codes += rows * width;
    });
  }
  return { at, width, size, keys: bounds.length };
}

/** Lists the rows in `order`, each at the cursor of its 32-bit code. A cursor moves from where its rows start to where they end. */
export function placeRows(codes: Pointer, count: number, cursors: Pointer, order: Pointer): void {
  for (let row = 0; row < count; row += BLOCK_ROWS)
    sortKernel().placeRows(codes, row, Math.min(row + BLOCK_ROWS, count), cursors, order);
}

/** The rows in the order of their codes, which have 32 bits. */
export function sortByCounting({ at, size }: PackedKeys, count: number): Pointer {
  const [order, cursors] = [alloc(count * 4), allocZeroed(size * 4)];
  for (let row = 0; row < count; row += BLOCK_ROWS)
    sortKernel().countCodes(at + row * 4, Math.min(BLOCK_ROWS, count - row), cursors);
  sortKernel().startsOfCounts(cursors, size);
  placeRows(at, count, cursors, order);
  return order;
}
