// Run lengths and bit packing: levels, dictionary indices and booleans.
import { corrupt } from '../../../base/errors.js';
import { columnsKernel } from '../../../kernel/generated/columns.js';
import { decodeKernel } from '../../../kernel/generated/decode.js';
import { alloc, heap, type Pointer } from '../../../kernel/memory.js';
import { bitWidth } from '../bit-width.js';
import { type Decoder, type KernelBytes, lengthPrefixed, tooShort } from './encoded.js';

export function isAllAtLevel({ start, size }: KernelBytes, count: number, level: number): boolean {
  return decodeKernel().startsWithRun(start, size, level, count);
}

/** A byte for each level. `isHighFirst` is the deprecated BIT_PACKED encoding, whose size the caller has checked. */
export function decodeLevels({ start, size }: KernelBytes, count: number, max: number, isHighFirst = false): Pointer {
  const levels = alloc(count);
  if (isHighFirst) decodeKernel().unpackHighFirst(start, bitWidth(max), count, levels);
  else if (!decodeKernel().hybridToBytes(start, size, bitWidth(max), count, levels)) throw tooShort('levels');
  const canExceed = (max & (max + 1)) !== 0;
  if (canExceed && columnsKernel().countFlags(levels, count, max + 1) > 0) {
    throw corrupt(`the page has a level above the column's highest, ${max}`);
  }
  return levels;
}

export const decodeBooleanRuns: Decoder = (encoded, count) => decodeLevels(lengthPrefixed(encoded, 'values'), count, 1);

/** `unpack` gets the runs, their size and bit width, and where to put `count` indices, which must be below `entries`. */
function indicesBy(
  { start, size }: KernelBytes,
  count: number,
  entries: number,
  unpack: (runs: Pointer, size: number, bits: number, target: Pointer) => boolean,
  indices = alloc(count * 4),
): Pointer {
  const bits = heap[start];
  if (size < 1 || bits > 32 || !unpack(start + 1, size - 1, bits, indices)) throw tooShort('dictionary indices');
  if ((bits > 30 || 1 << bits > entries) && columnsKernel().largestIndex(indices, count) >= entries) {
    throw corrupt(`the page points past the ${entries} entries of its dictionary`);
  }
  return indices;
}

/** Indices of 32 bits. */
export function decodeIndices(encoded: KernelBytes, count: number, entries: number, indices?: Pointer): Pointer {
  const unpack = (runs: Pointer, size: number, bits: number, target: Pointer): boolean =>
    decodeKernel().hybridToWords(runs, size, bits, count, target);
  return indicesBy(encoded, count, entries, unpack, indices);
}

/** Only those at `count` positions, which are in order and start after the `skipped` indices. */
export function pickIndices(
  encoded: KernelBytes,
  skipped: number,
  positions: Pointer,
  count: number,
  entries: number,
): Pointer {
  return indicesBy(encoded, count, entries, (runs, size, bits, target) =>
    decodeKernel().pickWords(runs, size, bits, skipped, positions, count, target),
  );
}
