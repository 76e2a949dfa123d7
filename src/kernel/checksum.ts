import { checksumKernel } from './generated/checksum.js';
import type { Pointer } from './memory.js';

/** The CRC of zlib, as a signed 32-bit integer, continuing from `previous`. Call it inside `withScratch`. */
export function crc32(start: Pointer, size: number, previous = 0): number {
  return checksumKernel().crc32(start, size, previous);
}
