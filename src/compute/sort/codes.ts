// Packs sort keys of a small range into one code for each row, and sorts rows that have few codes by counting them.
// Call these inside `withScratch`.
import { sortKernel } from '../../kernel/generated/sort.js';
import { alloc, allocZeroed, copyIn, type Pointer } from '../../kernel/memory.js';
import type { Type } from '../../schema/types.js';
import type { Vector } from '../../vector/vector.js';
import { BLOCK_ROWS, eachBlock } from './join.js';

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

export function describeKeys(keys: KernelKey[]): [start: Pointer, end: Pointer] {
  const words = Int32Array.from(keys.flat());
  const start = copyIn(words);
  return [start, start + words.byteLength];
}

const describeBlock = ({ layOut }: Key, block: Vector): Pointer => describeKeys([layOut([block])])[0];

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
    eachBlock(key.type, key.chunks, (block) => {
      span = sortKernel().widenBounds(describeBlock(key, block), block.length, own);
      return size * span <= room;
    });
    if (size * span > room) break;
    size *= span;
    bounds.push(own);
  }
  if (bounds.length < Math.min(2, keys.length)) return undefined;
  const width = size < 2 ** 32 ? 4 : 8;
  const at = allocZeroed(count * width);
  for (const [i, own] of bounds.entries()) {
    eachBlock(keys[i].type, keys[i].chunks, (block, row) =>
      sortKernel().appendDigits(describeBlock(keys[i], block), block.length, own, at + row * width, width),
    );
  }
  return { at, width, size, keys: bounds.length };
}

/** Lists the rows in `order`, each at the cursor of its 32-bit code. A cursor moves from where its rows start to where they end. */
export function listRowsByCode(codes: Pointer, count: number, cursors: Pointer, order: Pointer): void {
  for (let row = 0; row < count; row += BLOCK_ROWS)
    sortKernel().listRowsByCode(codes, row, Math.min(row + BLOCK_ROWS, count), cursors, order);
}

/** Where the rows of each 32-bit code start in their order. */
function startsOfCodes({ at, size }: PackedKeys, count: number): Pointer {
  const starts = allocZeroed(size * 4);
  for (let row = 0; row < count; row += BLOCK_ROWS)
    sortKernel().countCodes(at + row * 4, Math.min(BLOCK_ROWS, count - row), starts);
  sortKernel().startsOfCounts(starts, size);
  return starts;
}

/** The rows in the order of their codes. */
export function sortByCounting(codes: PackedKeys, count: number): Pointer {
  const order = alloc(count * 4);
  listRowsByCode(codes.at, count, startsOfCodes(codes, count), order);
  return order;
}

/** The place of each row in the order of their codes, which it overwrites. */
export function placeByCounting(codes: PackedKeys, count: number): Pointer {
  const cursors = startsOfCodes(codes, count);
  for (let row = 0; row < count; row += BLOCK_ROWS)
    sortKernel().placeRows(codes.at + row * 4, Math.min(BLOCK_ROWS, count - row), cursors);
  return codes.at;
}
