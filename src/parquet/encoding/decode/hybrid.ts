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

export const malformedIndices = (): Error => tooShort('dictionary indices');

export function bitsOfIndices({ start, size }: KernelBytes): number {
  if (size < 1 || heap[start] > 32) throw malformedIndices();
  return heap[start];
}

export function checkIndices(indices: Pointer, count: number, entries: number): void {
  if (columnsKernel().largestIndex(indices, count) >= entries)
    throw corrupt(`the page points past the ${entries} entries of its dictionary`);
}

/** Indices of 32 bits, which must be below `entries`. */
export function decodeIndices(
  encoded: KernelBytes,
  count: number,
  entries: number,
  indices = alloc(count * 4),
): Pointer {
  const bound = decodeKernel().hybridToWords(
    encoded.start + 1,
    encoded.size - 1,
    bitsOfIndices(encoded),
    count,
    indices,
  );
  if (bound < 0) throw malformedIndices();
  // The bound also covers the spare values of the last group, which may be anything.
  if (bound >= entries) checkIndices(indices, count, entries);
  return indices;
}
