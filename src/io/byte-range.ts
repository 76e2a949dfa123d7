// Some bytes, in a form that any thread can load.
import { readDescriptor } from '#host/files';
import { alloc, copyIn, heap, type Pointer } from '../kernel/memory.js';

export type ByteRange = { size: number } & ({ bytes: Uint8Array } | { descriptor: number; offset: number });

export function rangeOfBytes(bytes: Uint8Array): ByteRange {
  return { size: bytes.length, bytes };
}

export function subRange(range: ByteRange, start: number, end = range.size): ByteRange {
  if ('bytes' in range) return rangeOfBytes(range.bytes.subarray(start, end));
  return { size: end - start, descriptor: range.descriptor, offset: range.offset + start };
}

/** Call it inside `withScratch`. */
export function loadRange(range: ByteRange): Pointer {
  if ('bytes' in range) return copyIn(range.bytes);
  const start = alloc(range.size);
  readDescriptor(range.descriptor, range.offset, range.size, heap, start);
  return start;
}
